/// Gauss-Lobatto-Legendre points on [-1, 1], their quadrature and their Lagrange polynomials.
#pragma once

#include <array>

namespace lehmann {

inline constexpr int highest_degree = 4;

/// One number for each point; those past the last point are zero.
using PointValues = std::array<double, highest_degree + 1>;

struct GllBasis {
  int size = 0;  ///< The number of points: the degree plus one.
  PointValues points{}, weights{};
  std::array<PointValues, highest_degree + 1> derivative{};  ///< [i][l]: the slope of polynomial l at point i.

  [[nodiscard]] PointValues values_at(double x) const;
  [[nodiscard]] PointValues slopes_at(double x) const;
};

/// The basis of degree 2, 3 or 4.
const GllBasis& gll_basis(int polynomial_degree);

}  // namespace lehmann
