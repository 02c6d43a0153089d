/// Catches an instability on the device, while it is still small enough to have a place.
///
/// Each element has a gauge in one of its upper corners, which reads the displacement and the strain there. The gauges
/// are read every few steps, and the host does not wait for that. By the time that it asks, an unstable field may have
/// overflowed everywhere, but the readings are still those of the first alarm.
#pragma once

#include <string>
#include <vector>

#include "base/joint_failure.hpp"
#include "wave/element_sets.hpp"

namespace lehmann {

namespace kernels {
extern const KernelLibrary watch;
}

/// The field has grown beyond anything that its sources could cause.
class Instability : public JointFailure {
 public:
  using JointFailure::JointFailure;
};

/// For a field whose sources together are a force of about 1 GPa km².
class StabilityWatch {
 public:
  /// Even a steady force, pushing a whole regional mesh for a day, stays far below this [km].
  static constexpr double displacement_limit = 1e8;
  /// On the device, for each element.
  static constexpr std::size_t gauge_bytes = 4 * sizeof(int) + 3 * sizeof(Float4);

  /// It keeps no reference to `problem`.
  StabilityWatch(Device& device, const Discretization& problem, const Communicator& ranks);

  void reset();
  /// Call it after each step.
  void follow(const DeviceBuffer<Float4>& displacement);

  // All ranks take part in these, which wait for the device.
  [[nodiscard]] bool is_alarmed() const;
  /// Where the field grew first and most, how fast, and what that suggests. Every rank gets it.
  [[nodiscard]] std::string diagnosis(const DeviceBuffer<Float4>& displacement, double time_step);

 private:
  struct Site {
    float latitude, longitude, depth;  ///< In degrees and km.
    bool is_fluid, absorbs;
  };
  void look(const DeviceBuffer<Float4>& displacement);

  Device& device_;
  Communicator ranks_;
  bool has_gravity_;
  LargeVector<Site> sites_;
  DeviceBuffer<int> points_, alarm_;
  DeviceBuffer<Float4> records_;
  int steps_ = 0, looks_ = 0;
};

}  // namespace lehmann
