/// The forward field, kept so that the adjoint run can meet it backwards.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "adjoint/acceleration.hpp"
#include "adjoint/steady_state.hpp"
#include "wave/simulation.hpp"

namespace lehmann {

/// The field at one step, packed (physics/adjoint_kernels.h).
struct ForwardFrame {
  DeviceBuffer<std::uint64_t> field;         ///< A solid's displacement, or the second derivative of a potential.
  DeviceBuffer<std::uint64_t> acceleration;  ///< A solid's, if asked for.

  static std::size_t bytes_for_point(bool with_acceleration) {
    return sizeof(std::uint64_t) * (with_acceleration ? 2 : 1);
  }
};

/// Frames stay on the device. If they do not all fit, the run is cut into segments that do. The last is kept from the
/// first pass, and each earlier one is computed again when it is needed, from the nearest checkpoint on the host.
class ForwardFrames {
 public:
  struct Plan {
    int stride;  ///< Steps from one frame to the next.
    bool with_acceleration;
    std::size_t device_budget, host_budget;  ///< [bytes]
    /// If there is one, frames are kept only within it, and carry its weights.
    std::optional<SteadyWindow> window;
  };

  /// It uses `scratch` while it steps. All ranks have to make the same calls.
  ForwardFrames(Device& device, Wavefield& field, Simulation& forward, Acceleration& scratch, const Communicator& ranks,
                const Plan& plan);

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] int step_of(int frame) const { return base_step_ + (frame + 1) * plan_.stride; }
  /// The steps that `frame` takes in all, if it is called for each frame from the last to the first.
  [[nodiscard]] int replayed_steps() const;

  /// Takes a step of the first pass.
  void take_step(int step);
  /// Valid until the next call. If that needs a replay, the field is put back as it was afterwards, and `replayed` is
  /// called after each step.
  const ForwardFrame& frame(int index, const std::function<void()>& replayed);
  /// Puts the field back at once, from within `replayed`. The replay cannot go on after that.
  void end_replay();

 private:
  /// Segments count from the end, so that only the first may be short.
  [[nodiscard]] int segment_of(int frame) const { return (count_ - 1 - frame) / capacity_; }
  [[nodiscard]] int first_frame(int segment) const { return std::max(0, count_ - (segment + 1) * capacity_); }
  [[nodiscard]] int first_step(int segment) const { return step_of(first_frame(segment)) - scratch_.reach(); }
  [[nodiscard]] int last_step(int segment) const {
    return step_of(count_ - 1 - segment * capacity_) + scratch_.reach();
  }
  /// The step from which a segment is computed again.
  [[nodiscard]] int replay_start(int segment) const;
  void step_and_keep(int step);
  void keep(int index, int offset);

  Device& device_;
  Wavefield& field_;
  Simulation& forward_;
  Acceleration& scratch_;
  Plan plan_;
  int base_step_;  ///< A stride before the first frame.
  int count_, capacity_ = 1, held_segment_ = 0;
  std::vector<ForwardFrame> frames_;
  DeviceBuffer<Float4> weighted_;
  Wavefield::State interrupted_;                 ///< The field that a replay has replaced.
  std::map<int, Wavefield::State> checkpoints_;  ///< By step.
};

}  // namespace lehmann
