#include <fmt/format.h>
#include <cstring>
#include "base/stopwatch.hpp"
#include "cpu/cpu_backend.hpp"
#include "gpu/devices.hpp"
#include "formats/seismograms.hpp"
#include "wave/simulation.hpp"
using namespace lehmann;
int main(int argc, char** argv) {
  Stopwatch watch;
  const Communicator ranks = Communicator::world();
  auto say = [&](std::string s) { if (ranks.is_root()) { fmt::print("{:7.3f} {}\n", watch.seconds(), s); fflush(stdout);} };
  std::vector<std::string> sets(argv + 2, argv + argc);
  const RunDirectory run = read_run_directory(".", sets);
  say("read");
  const EarthModel& earth = run.model.earth;
  const Mesh mesh(run.mesh, earth, rim_for(run.physics), ranks.rank(), ranks.size());
  auto counts = elements_by_layer(mesh.lattice); double eq = 0;
  for (size_t i = 0; i < counts.size(); ++i) { auto& l = mesh.lattice.layers()[i]; eq += counts[i] * l.points() / 125.;
    if (getenv("K_LAYERS")) say(fmt::format("{:7.1f} {:7.1f} deg {} fluid {} avg {} dbl {} kind {} n {}", 6371-l.top, 6371-l.bottom, l.radial_degree, l.fluid, l.averaged, l.doubled_axis, (int)l.kind, counts[i])); }
  say(fmt::format("mesh cells {} elements {} eq {} points {} est {}", mesh.lattice.layering().cells[0], mesh.partition.total_elements, eq, mesh.runs.end, mesh.lattice.layering().step_estimate));
  const MeshModel model = sample_model(mesh, earth);
  say("model");
  auto backend = !strcmp(argv[1], "cpu") ? open_cpu() : open_device(find_devices(argv[1]).at(0));
  say("device");
  const Discretization problem{earth, mesh, model, run.physics};
  Wavefield field(*backend, problem, ranks);
  say(fmt::format("field {} GB", backend->bytes_in_use() / 1e9));
  const double dt = choose_time_step(field, problem);
  say(fmt::format("dt {}", dt));
  if (getenv("K_STEPS")) { int n = atoi(getenv("K_STEPS")); if (!n) return 0; field.restart(dt, 0, 1e-3, 1e-3); backend->synchronize(); Stopwatch w; for (int i = 0; i < n; ++i) field.advance(); backend->synchronize();
    say(fmt::format("{} ns, size {}", w.seconds() / n / eq * 1e9, field.size().displacement)); return 0; }
  Simulation sim(*backend, field, problem, ranks, dt, run.sources, {run.receivers, run.output_grid});
  say(fmt::format("steps {} from {}", sim.steps(), sim.time()));
  Stopwatch loop; double size = 0;
  while (!sim.is_done()) { sim.advance(500); size = sim.check_stability(); }
  say(fmt::format("loop {} s, {} ns, size {}", loop.seconds(), loop.seconds() / sim.steps() / eq * 1e9, size));
  std::vector<int> own; for (auto& s : sim.receivers().own) own.push_back(s.index);
  SeismogramWriter(run, ranks, own).write([&](int i) { return sim.seismogram(i); });
  say("done");
  Communicator::finalize();
}
