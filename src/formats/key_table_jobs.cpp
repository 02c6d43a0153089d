/// The keys of restarts and of several events in one job.
#include "formats/key_table.hpp"
#include "formats/parameters.hpp"

namespace lehmann {

// clang-format off
std::vector<Key> job_keys() {
  return {
    refused_key("NUMBER_OF_RUNS", 1, "restarts"),
    refused_key("NUMBER_OF_THIS_RUN", 1, "restarts"),
    refused_key("NUMBER_OF_SIMULTANEOUS_RUNS", 1, "simultaneous runs"),
    text_key("BROADCAST_SAME_MESH_AND_MODEL", "", "", never_counts),
    text_key("SHIFT_SIMULTANEOUS_RUNS", "", "", never_counts),
    text_key("FILESYSTEM_IO_BANDWIDTH", "", "", never_counts),
  };
}
// clang-format on

}  // namespace lehmann
