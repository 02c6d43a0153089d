/// Gauss-Lobatto-Legendre points on [-1, 1], their quadrature and their Lagrange polynomials.
#pragma once

#include <array>

namespace lehmann {

inline constexpr int highest_degree = 4;

/// One number for each point; those past the last point are zero.
using PointValues = std::array<double, highest_degree + 1>;

struct ValueAndSlope {
  double value = 1, slope = 0;
};

/// At x, the polynomial that is 1 at `node(own)` and 0 at the other nodes from `first` to `last`.
template <class Node>
ValueAndSlope lagrange_at(Node node, int first, int last, int own, double x) {
  ValueAndSlope result;
  for (int m = first; m <= last; ++m) {
    if (m == own) continue;
    result.slope = (result.slope * (x - node(m)) + result.value) / (node(own) - node(m));
    result.value *= (x - node(m)) / (node(own) - node(m));
  }
  return result;
}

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
