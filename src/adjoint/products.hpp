/// The time integrals of the products of the forward and the adjoint field, on the device, and what they mean.
#pragma once

#include <optional>
#include <vector>

#include "adjoint/absorption_products.hpp"
#include "adjoint/boundary_products.hpp"

namespace lehmann {

/// With A the operator that the solver steps,  delta chi = -integral(adjoint . delta A forward dt).
class Products {
 public:
  /// Beside the products for density, Love's moduli and Q, it sums those for the 21 constants of the `stiffness`, for
  /// the approximate `hessian`, and for the relief of the `boundaries`.
  Products(Device& device, const Discretization& problem, const Communicator& ranks, bool stiffness, bool hessian,
           bool boundaries);

  void clear();
  /// Has to be called every `interval` seconds of the adjoint run. With `for_frame`, `add_strains` follows.
  void filter(const DeviceBuffer<Float4>& adjoint, double interval, bool for_frame);
  void add_strains(const DeviceBuffer<Float4>& adjoint, const ForwardFrame& frame);
  void add_inertia(const DeviceBuffer<Float4>& adjoint_acceleration, const ForwardFrame& frame);
  /// See `AbsorptionProducts::add`.
  void add_absorption(const DeviceBuffer<Float4>& adjoint, double weight, const ForwardFrame& frame);
  /// Not between a `filter` and the `add_strains` that follows it.
  void archive(StateArchive& state);

  /// `unit` turns the sums into the misfit's units, and `hessian_unit` the Hessian's.
  [[nodiscard]] Sensitivity sensitivity(double unit, double hessian_unit) const;

 private:
  /// Elements with one medium, one number of levels and one filter.
  struct Group : ElementGroup {
    int kinds, filter;
    DeviceBuffer<float> sums, hessian_sums;
  };
  void add_hessians(double unit, Sensitivity& result) const;

  Device& device_;
  const Discretization& problem_;
  RelaxationFilters filters_;
  std::vector<ElementKind> kinds_;  ///< Of each layer.
  bool stiffness_, has_hessian_, attenuates_;
  std::vector<Group> groups_;
  DeviceBuffer<Float4> filter_states_;
  std::array<DeviceBuffer<Float4>, RelaxationFilters::count> filtered_;
  DeviceBuffer<float> inertia_, hessian_;
  std::optional<AbsorptionProducts> absorption_;
  std::optional<BoundaryProducts> boundaries_;
};

}  // namespace lehmann
