/// Steps 2 and 3 of a noise simulation: the generating field, reversed in time, as tractions on the surface.
#pragma once

#include "adjoint/noise_surface.hpp"
#include "wave/source_term.hpp"

namespace lehmann {

/// The traction at the time t is  stiffness m n (n . eta(duration - t)).
///
/// The time warp shifts positive and negative frequencies alike, so it commutes with a reversal about its origin. The
/// frames therefore need neither be unwarped nor warped again, provided that the run has their time step and its
/// origin at the mirror image of theirs: its step n is then their step -n.
class NoiseSource final : public SpreadSource {
 public:
  struct Plan {
    double duration;   ///< [s]
    double stiffness;  ///< [GPa/km]
    /// All frames stay on the device if they fit into this [bytes]. Otherwise they pass through it.
    std::size_t device_budget = 0;
  };

  /// All ranks take part.
  NoiseSource(Device& device, const Discretization& problem, const Communicator& ranks, GeneratingField field,
              std::vector<NoisePoint> noise, const Plan& plan);

  [[nodiscard]] double time_step() const { return field_.sampling.time_step; }
  [[nodiscard]] double origin() const override { return plan_.duration - field_.sampling.origin; }
  [[nodiscard]] double scale() const override { return scale_; }
  [[nodiscard]] int first_step() const override;
  [[nodiscard]] double bandwidth() const override { return pi / static_cast<double>(field_.sampling.stride); }
  void add(int step, DeviceBuffer<Float4>& momentum) override;

  /// Takes in the adjoint field, as `KernelRun::observe_adjoint` tells of it.
  void add_products(int step, double unit, const DeviceBuffer<Float4>& adjoint);
  void archive_products(StateArchive& archive, const SurfaceShare& share);
  /// After that, the kernel of the noise's strength at each point of the surface:  delta chi = integral(K delta m) dA,
  /// with A in km².
  [[nodiscard]] std::vector<double> strength_kernel() const;

  /// The frames that make up the traction at one time.
  static constexpr int taps = 24;

 private:
  /// The traction [GPa] that a frame's value of 1 stands for.
  [[nodiscard]] double traction_unit() const { return plan_.stiffness * field_.sampling.unit * metre; }
  [[nodiscard]] double largest_force(std::span<const SurfacePoint> points) const;
  void load_points(std::span<const int> numbers, std::span<const SurfacePoint> points);
  /// Puts  n . eta  of this frame into its slot. It is zero before the first frame and after the last.
  void hold(int frame);
  /// Puts  n . eta  into `values_`, unless it is zero.
  bool interpolate(int step);
  [[nodiscard]] int slot_of(int frame) const { return (frame + taps) % static_cast<int>(held_.size()); }

  Device& device_;
  GeneratingField field_;
  std::vector<NoisePoint> noise_;
  Plan plan_;
  double scale_ = 1, product_unit_ = 0;
  std::vector<int> held_;  ///< The frame in each slot of the ring.
  DeviceBuffer<int> numbers_, distinct_, starts_, terms_;
  DeviceBuffer<float> weights_, ring_, values_;
  DeviceBuffer<Float4> loads_, products_;
};

}  // namespace lehmann
