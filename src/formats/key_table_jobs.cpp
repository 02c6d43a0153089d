/// The keys of restarts and of several events in one job.
#include "formats/job_keys.hpp"
#include "formats/key_table.hpp"

namespace lehmann {

// clang-format off
std::vector<Key> job_keys() {
  constexpr double year = 525600;
  return {
    number_key("NUMBER_OF_RUNS", 1, {1, 10000}, "Into how many equal parts the time loop is cut, each a job of its "
               "own. See [cluster.md](cluster.md)."),
    number_key("NUMBER_OF_THIS_RUN", 1, {1, 10000}, "The part at whose end this job stops."),
    number_key("CHECKPOINT_INTERVAL_IN_MINUTES", 30.0, {0, year},
               "Lehmann's own. The wall time between two checkpoints; 0 for none."),
    number_key("WALL_TIME_LIMIT_IN_MINUTES", 0.0, {0, year}, "Lehmann's own. The program writes a checkpoint and stops "
               "before it has run for this long; 0 for no limit."),
    number_key("TIME_STEP_FACTOR", 1.0, {0.05, 1.25}, "Lehmann's own. Multiplies the time step that the solver has "
               "measured. Lower it if an instability is blamed on the step; above 1 it can cause one."),
    number_key("NUMBER_OF_SIMULTANEOUS_RUNS", 1, {1, 9999}, "The groups into which the ranks are split. Above 1, the "
               "events are in `run0001`, `run0002` and so on, unless `lehmann catalogue` lists them."),
    text_key("BROADCAST_SAME_MESH_AND_MODEL", "", "", never_counts),
    text_key("SHIFT_SIMULTANEOUS_RUNS", "", "", never_counts),
    text_key("FILESYSTEM_IO_BANDWIDTH", "", "", never_counts),
  };
}
// clang-format on

void check_job_keys(const Parameters& parameters, Diagnostics& diagnostics) {
  const int parts = parameters.integer("NUMBER_OF_RUNS");
  if (parameters.integer("NUMBER_OF_THIS_RUN") > parts) {
    diagnostics.error(parameters.place("NUMBER_OF_THIS_RUN"),
                      parameters.statement("NUMBER_OF_THIS_RUN") + " is out of range",
                      "1 up to " + parameters.statement("NUMBER_OF_RUNS"));
  }
}

}  // namespace lehmann
