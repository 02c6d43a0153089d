/// OUTPUT_FILES/run.json: what a run did and what it cost, for programs to read. docs/running.md has its fields.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "formats/run_directory.hpp"
#include "runtime/halo.hpp"

namespace lehmann {

/// The adjoint loop, and the memory [bytes] that the forward field was allowed.
struct KernelRecord {
  int steps = 0;
  double seconds = 0, device_budget = 0, host_budget = 0;
};

/// The halo exchange, as the means over the ranks.
struct HaloRecord {
  HaloTiming timing;
  std::array<double, 3> partners{};  ///< By Route.
};

/// Sizes are those of all ranks together.
struct RunRecord {
  DeviceInfo device;
  int ranks = 1;
  std::int64_t elements = 0, element_points = 0;
  double time_step = 0;
  int steps = 0;
  double mesh_seconds = 0, loop_seconds = 0, total_seconds = 0;
  double peak_host_bytes = 0, peak_device_bytes = 0;
  std::optional<double> misfit;
  std::optional<KernelRecord> kernels;
  HaloRecord halo;

  /// Takes the peaks of memory and the halo's figures, at the end of a run. All ranks take part.
  void measure(const Device& used, HaloExchange& exchange, const Communicator& all);
  /// For the log.
  [[nodiscard]] std::string memory_line() const;
  /// The loop's time for one step of 125 element points.
  [[nodiscard]] double nanoseconds_per_element_step() const;
};

std::filesystem::path run_record_path(const RunDirectory& run);
void write_run_record(const RunDirectory& run, const RunRecord& record);

/// The forward and the adjoint loop together, and the forward loop's element-step.
struct LoopTimes {
  double seconds, nanoseconds_per_element_step;
};
/// From the record in a run directory, if it has one.
std::optional<LoopTimes> read_loop_times(const std::filesystem::path& run_directory);

}  // namespace lehmann
