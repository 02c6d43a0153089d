/// A user's program: it prints the largest displacement [m] that the run directory in which it starts records.
#include <cstdio>

#include "app/event_results.hpp"
#include "fields/field_mesh.hpp"

int main() {
  using namespace lehmann;
  const Communicator alone;
  Solver solver(AcceptedInput(Request{}, alone), MeshSource::built, alone);
  EventRun event(solver, solver.run());
  event.step_to_end([](Simulation&) {});
  std::printf("%.9g\n", largest_magnitude(gather_record(solver.run(), event.simulation(), alone).values));
}
