/// Smoothing by a mean over the volume around each point x:
///
///     s(x) = integral(G(d) f dV) / integral(G(d) dV),     d² = (h / horizontal)² + (v / vertical)²
///
/// v is the difference in radius, and h the chord between the two directions at the radius of x.
///
///     Gaussian    G = exp(-d² / 2)
///     Laplacian   G = exp(-d),  which is the Green's function of two passes of the Helmholtz filter 1 - laplacian
///                 (Trinh et al. 2017, Geophys. J. Int. 209, 1489)
///
/// The integrals are the mesh's own quadrature. Points that lie close together, as measured by the widths, are summed
/// as one cluster with moments up to the second, in the manner of the fast Gauss transform (Greengard & Strain 1991).
/// The work for a point is thus bounded whatever the widths and however flat the elements, and widths are kept.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "fields/box_tree.hpp"
#include "fields/field_mesh.hpp"
#include "runtime/device.hpp"

namespace lehmann {

struct Smoothing {
  /// Smaller widths act as this one [km], below which single precision blurs the coordinates.
  static constexpr double least_width = 0.1;

  double horizontal = 0, vertical = 0;  ///< [km]
  bool laplacian = false;
  /// A factor on both widths at each whole km of radius. The last holds further out.
  std::vector<double> stretch{1};

  /// The distance [km] beyond which a value has no effect.
  [[nodiscard]] double reach() const;
};

/// Smooths one field, which may come in parts, onto the points of one mesh.
class Smoother {
 public:
  /// `unit` is the size of the field's largest values. Working in it keeps a tiny kernel from underflow.
  Smoother(Device& device, Smoothing smoothing, const FieldMesh& target, double unit);

  /// Each part within reach has to be added once, and that includes the target's own.
  void add(const FieldMesh& part, std::span<const float> values);
  [[nodiscard]] FieldValues result() const;

 private:
  /// In units of the widths.
  [[nodiscard]] TreeBox measure(const Float4& point) const;

  Device& device_;
  Smoothing smoothing_;
  const FieldMesh& target_;
  double unit_;
  std::vector<double> heights_;  ///< At each whole km of radius, in vertical widths.
  DeviceBuffer<TreePlace> places_;
  DeviceBuffer<float> scales_, sums_;
};

}  // namespace lehmann
