/// Step 1 of a noise simulation: records the generating field on the surface.
#pragma once

#include "adjoint/noise_surface.hpp"
#include "wave/simulation.hpp"

namespace lehmann {

/// It sends no messages. What it is constructed with has to outlive it.
class NoiseGeneration {
 public:
  struct Plan {
    double duration;   ///< The field is cut off at this time [s].
    double bandwidth;  ///< Of the source [rad/s].
    /// Frames gather on the device up to this size [bytes], and only then go to the host.
    std::size_t device_budget = 0;
  };

  /// `forward` is a simulation on `field` of the force at the main station, and has not yet advanced. The planet is
  /// made to turn the other way: only then is the field at a point what the station records of a force there.
  NoiseGeneration(Device& device, Wavefield& field, const Simulation& forward, const Discretization& problem,
                  const Plan& plan);

  /// Has to be called after each step.
  void observe();
  /// The frames so far.
  void archive(StateArchive& state, const SurfaceShare& share);
  /// Once the simulation is done.
  [[nodiscard]] const GeneratingField& result() const { return result_; }

 private:
  void fetch_frames();

  Device& device_;
  Wavefield& field_;
  const Simulation& forward_;
  GeneratingField result_;
  double last_share_;  ///< The part of the last frame's interval that lies before the cut.
  DeviceBuffer<int> points_;
  int rows_;
  int taken_ = 0, fetched_ = 0;  ///< The frames between these two are in `block_`.
  DeviceBuffer<Float4> block_;
};

}  // namespace lehmann
