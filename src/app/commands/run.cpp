/// The commands that mesh and simulate. A failure also leaves SPECFEM3D_GLOBE's error file in the run directory.
#include "app/events.hpp"
#include "app/failures.hpp"
#include "app/forward_run.hpp"
#include "app/run_arguments.hpp"
#include "app/signals.hpp"

namespace lehmann {
namespace {

EventJob planned(const Request& request, const Communicator& ranks, const std::vector<std::string>& events = {}) {
  EventJob job;
  together(ranks, [&] { job = plan_events(request, events); });
  return job;
}

void simulate(const Request& request, MeshSource source, const Communicator& ranks,
              const std::vector<std::string>& events = {}) {
  catch_checkpoint_signal();
  run_to_exit(ranks, request.directory, [&] {
    if (const EventJob job = planned(request, ranks, events); job.list.size() > 0) {
      leave_run(ranks, request.directory, run_events(request, job, source, ranks));
    }
    ForwardRun run(request, source, ranks);
    run.complete();
    leave_run(ranks, request.directory, EXIT_SUCCESS);
  });
}

void run_command(const Arguments& arguments) { simulate(run_request(arguments), MeshSource::built, arguments.ranks); }

void mesh_command(const Arguments& arguments) {
  const Request request = run_request(arguments);
  run_to_exit(arguments.ranks, request.directory, [&] {
    const EventList events = planned(request, arguments.ranks).list;
    Request first = request;
    if (events.size() > 0) together(arguments.ranks, [&] { first = event_request(request, events, 0); });
    make_mesh(first, arguments.ranks);
  });
}

void solve_command(const Arguments& arguments) { simulate(run_request(arguments), MeshSource::file, arguments.ranks); }

void gradient_command(const Arguments& arguments) {
  Request request = run_request(arguments);
  if (arguments.flag("--misfit-only")) request.overrides.emplace_back("MISFIT_ONLY=.true.");
  request.overrides.emplace_back("SIMULATION_TYPE=4");
  simulate(request, MeshSource::built, arguments.ranks);
}

void catalogue_command(const Arguments& arguments) {
  simulate(run_request(arguments), MeshSource::built, arguments.ranks, arguments.list("EVENTS"));
}

std::vector<Parameter> catalogue_parameters() {
  std::vector<Parameter> parameters =
      run_parameters({{.name = "EVENTS",
                       .help = "Folders like run0001, or files of events: CMTSOLUTION, NDK or QuakeML",
                       .repeats = true}});
  parameters.front().fallback.reset();  // DIR
  return parameters;
}

const Registration run_registration(
    Section::simulation,
    {{"run", "Build the mesh and simulate", run_parameters(), run_command},
     {"mesh", "Build the mesh and write it to LOCAL_PATH", run_parameters(), mesh_command},
     {"solve", "Simulate on that mesh", run_parameters(), solve_command},
     {"gradient", "Simulate, measure the misfit against observed seismograms, and write its kernels",
      run_parameters({flag_parameter("--misfit-only", "Stop at the misfit")}), gradient_command},
     {"catalogue", "Build the mesh once and simulate many events on it", catalogue_parameters(), catalogue_command}});

const Registration peer_run_registration(Section::peer_programs,
                                         {{"xmeshfem3D", "The same as lehmann mesh", run_parameters(), mesh_command},
                                          {"xspecfem3D", "The same as lehmann solve", run_parameters(),
                                           solve_command}});

}  // namespace
}  // namespace lehmann
