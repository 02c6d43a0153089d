/// The memory and the time that a run will take, reckoned from its layers without building a mesh.
#pragma once

#include <cstdint>
#include <optional>

#include "app/device_choice.hpp"
#include "base/communicator.hpp"
#include "formats/run_directory.hpp"

namespace lehmann {

/// Speeds are quoted for an element with so many points, whatever the degrees of the layers.
inline constexpr double points_of_standard_element = 125;

/// Of all ranks together.
struct Needs {
  std::int64_t elements = 0, element_points = 0;
  double time_step = 0, steps = 0;
  double cost = 1;          ///< The time of the whole run over that of its forward steps.
  double host_bytes = 0;    ///< At the peak, beside a device with memory of its own.
  double device_bytes = 0;  ///< On the CPU, the host holds these too.

  [[nodiscard]] double seconds_on_gpu() const;
  [[nodiscard]] double seconds_on_cores(int cores) const;
};

Needs estimate_needs(const RunDirectory& run);

/// What is short on this rank's node or device, and what would fit.
struct Shortage {
  std::string fault, remedy;
};
std::optional<Shortage> find_shortage(const RunDirectory& run, const Needs& needs, const DeviceChoice& choice,
                                      const Communicator& ranks);
/// Throws such a shortage as an InputError.
void require_room(const RunDirectory& run, const Needs& needs, const DeviceChoice& choice, const Communicator& ranks);

}  // namespace lehmann
