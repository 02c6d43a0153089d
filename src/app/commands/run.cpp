/// The commands that mesh and simulate. A failure also leaves SPECFEM3D_GLOBE's error file in the run directory.
#include "app/failures.hpp"
#include "app/forward_run.hpp"
#include "app/run_arguments.hpp"

namespace lehmann {
namespace {

void simulate(const Request& request, MeshSource source, const Communicator& ranks) {
  run_to_exit(ranks, request.directory, [&] {
    ForwardRun run(request, source, ranks);
    run.complete();
    leave(EXIT_SUCCESS);
  });
}

void run_command(const Arguments& arguments) { simulate(run_request(arguments), MeshSource::built, arguments.ranks); }

void mesh_command(const Arguments& arguments) {
  const Request request = run_request(arguments);
  run_to_exit(arguments.ranks, request.directory, [&] { make_mesh(request, arguments.ranks); });
}

void solve_command(const Arguments& arguments) { simulate(run_request(arguments), MeshSource::file, arguments.ranks); }

void gradient_command(const Arguments& arguments) {
  Request request = run_request(arguments);
  if (arguments.flag("--misfit-only")) request.overrides.emplace_back("MISFIT_ONLY=.true.");
  request.overrides.emplace_back("SIMULATION_TYPE=4");
  simulate(request, MeshSource::built, arguments.ranks);
}

const Registration run_registration(
    Section::simulation,
    {{"run", "Build the mesh and simulate", run_parameters(), run_command},
     {"mesh", "Build the mesh and write it to LOCAL_PATH", run_parameters(), mesh_command},
     {"solve", "Simulate on that mesh", run_parameters(), solve_command},
     {"gradient", "Simulate, measure the misfit against observed seismograms, and write its kernels",
      run_parameters({flag_parameter("--misfit-only", "Stop at the misfit")}), gradient_command}});

const Registration peer_run_registration(Section::peer_programs,
                                         {{"xmeshfem3D", "The same as lehmann mesh", run_parameters(), mesh_command},
                                          {"xspecfem3D", "The same as lehmann solve", run_parameters(),
                                           solve_command}});

}  // namespace
}  // namespace lehmann
