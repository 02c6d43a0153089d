#include "base/gll.hpp"

#include <cmath>

namespace lehmann {
namespace {

GllBasis make_gll_basis(int size, PointValues points, PointValues weights) {
  GllBasis basis{size, points, weights};
  for (int i = 0; i < size; ++i) {
    for (int l = 0; l < size; ++l) {
      if (l == i) continue;
      double slope = 1 / (points[l] - points[i]);
      for (int m = 0; m < size; ++m) {
        if (m != i && m != l) slope *= (points[i] - points[m]) / (points[l] - points[m]);
      }
      basis.derivative[i][l] = slope;
      basis.derivative[i][i] -= slope;  // a constant has no slope
    }
  }
  return basis;
}

}  // namespace

PointValues GllBasis::values_at(double x) const {
  PointValues values{};
  for (int l = 0; l < size; ++l) values[l] = lagrange_at([&](int m) { return points[m]; }, 0, size - 1, l, x).value;
  return values;
}

PointValues GllBasis::slopes_at(double x) const {
  const PointValues values = values_at(x);
  PointValues slopes{};
  for (int l = 0; l < size; ++l) {
    for (int i = 0; i < size; ++i) slopes[l] += values[i] * derivative[i][l];
  }
  return slopes;
}

const GllBasis& gll_basis(int polynomial_degree) {
  static const std::array<GllBasis, 3> bases = [] {
    const double a = std::sqrt(1. / 5), b = std::sqrt(3. / 7);
    return std::array{make_gll_basis(3, {-1, 0, 1}, {1. / 3, 4. / 3, 1. / 3}),
                      make_gll_basis(4, {-1, -a, a, 1}, {1. / 6, 5. / 6, 5. / 6, 1. / 6}),
                      make_gll_basis(5, {-1, -b, 0, b, 1}, {0.1, 49. / 90, 32. / 45, 49. / 90, 0.1})};
  }();
  return bases.at(polynomial_degree - 2);
}

}  // namespace lehmann
