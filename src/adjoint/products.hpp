/// The time integrals of the products of the forward and the adjoint field, on the device, and what they mean.
#pragma once

#include <vector>

#include "adjoint/forward_frames.hpp"
#include "adjoint/sensitivity.hpp"

namespace lehmann {

/// With A the operator that the solver steps,  delta chi = -integral(adjoint . delta A forward dt).  A's stiffness is
///
///     C_unrelaxed - L defect sum_l share_l / (1 + i omega tau_l) 2 dev
///
/// The sum is linear and the same everywhere but for its shares, which hardly vary, so it is applied to the adjoint
/// displacement instead of to every strain. It takes the shares of a change in a typical Q, since the Q kernel needs
/// them far more exactly than the others do.
class Products {
 public:
  Products(Device& device, const Discretization& problem, const Communicator& ranks, bool stiffness, bool hessian);

  void clear();
  /// Has to be called every `interval` seconds of the adjoint run. With `for_frame`, `add_strains` follows.
  void filter(const DeviceBuffer<Float4>& adjoint, double interval, bool for_frame);
  void add_strains(const DeviceBuffer<Float4>& adjoint, const ForwardFrame& frame);
  void add_inertia(const DeviceBuffer<Float4>& adjoint_acceleration, const ForwardFrame& frame);

  /// `unit` turns the sums into the misfit's units, and `hessian_unit` the Hessian's.
  [[nodiscard]] Sensitivity sensitivity(double unit, double hessian_unit) const;

 private:
  /// Elements with one medium and one number of levels.
  struct Group {
    int levels, kinds;
    std::vector<int> elements;
    DeviceBuffer<float> basis, sums;
    DeviceBuffer<int> points;
    DeviceBuffer<Float4> shapes;
  };
  void add_group(const std::vector<int>& elements);

  Device& device_;
  const Discretization& problem_;
  AbsorptionBand band_;
  std::vector<ElementKind> kinds_;  ///< Of each layer.
  bool stiffness_, attenuates_;
  Float4 shares_{};
  std::vector<Group> groups_;
  DeviceBuffer<Float4> filter_states_, filtered_;
  DeviceBuffer<float> inertia_, hessian_;
};

}  // namespace lehmann
