/// How an element's points with memory stand in for all of its points.
#pragma once

#include <array>

#include "base/gll.hpp"
#include "physics/backend.hpp"

namespace lehmann {

/// A number for each point of an element, xi fastest.
using ElementValues = std::array<double, 125>;

/// The anelastic energy density is smooth, so the polynomial through its values at the points with memory describes it
/// everywhere. Integrating that against the defect of all points gives each of those few its weight. For five points a
/// side, of which three have memory, the rule is exact to degree 3.
class MemoryPoints {
 public:
  explicit MemoryPoints(const ElementKind& kind);

  /// From the points with memory to all.
  [[nodiscard]] ElementValues interpolated(const ElementValues& values) const { return applied(values, false); }
  /// Its transpose under the element's quadrature: what each point with memory has to carry of a density.
  [[nodiscard]] ElementValues gathered(const ElementValues& values) const { return applied(values, true); }

 private:
  [[nodiscard]] ElementValues applied(ElementValues values, bool transposed) const;

  std::array<const GllBasis*, 3> bases_;
  /// For each direction, [s][i] is the polynomial of point s at point i.
  std::array<std::array<PointValues, highest_degree + 1>, 3> polynomials_{};
};

}  // namespace lehmann
