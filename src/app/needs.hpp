/// The memory and the time that a run will take, reckoned from its layers without building a mesh.
#pragma once

#include <cstdint>
#include <optional>

#include "app/device_choice.hpp"
#include "app/memory_needs.hpp"
#include "base/communicator.hpp"
#include "formats/run_directory.hpp"

namespace lehmann {

/// Speeds are quoted for an element with so many points, whatever the degrees of the layers.
inline constexpr double points_of_standard_element = 125;
/// Measured times of one step of such an element, averaged over a globe [s]: on an H100, and on one core.
inline constexpr double gpu_element_step = 4.8e-9, core_element_step = 1.2e-6;

/// Of all ranks together.
struct Needs {
  int ranks = 1;
  std::int64_t elements = 0, element_points = 0;
  double points = 0;
  double time_step = 0, steps = 0;
  double cost = 1;  ///< The time of the whole run over that of its forward steps.
  MemoryNeeds memory;
  bool only_meshes = false;  ///< Then no device counts.

  /// Of all hosts together.
  [[nodiscard]] double total(const MemoryNeeds::Host& host) const;
  [[nodiscard]] double seconds_on_gpu() const;
  [[nodiscard]] double seconds_on_cores(int cores) const;
};

/// Throws InputError if the run's slices would be too large for their format.
Needs estimate_needs(const RunDirectory& run, int ranks = 1);

/// What is short on this rank's node or device, and what would fit.
struct Shortage {
  std::string fault, remedy;
};
std::optional<Shortage> find_shortage(const RunDirectory& run, const Needs& needs, const DeviceChoice& choice,
                                      const Communicator& ranks);
/// Throws such a shortage as an InputError.
void require_room(const RunDirectory& run, const Needs& needs, const DeviceChoice& choice, const Communicator& ranks);

}  // namespace lehmann
