#include "base/splines.hpp"

#include <algorithm>

namespace lehmann {

CubicBSplines::CubicBSplines(std::span<const double> knots) : knots_(3, knots.front()) {
  knots_.append_range(knots);
  knots_.insert(knots_.end(), 3, knots.back());
}

CubicBSplines::Values CubicBSplines::at(double x) const {
  x = std::clamp(x, knots_.front(), knots_.back());
  const auto above = std::upper_bound(knots_.begin() + 4, knots_.end() - 4, x);
  Values values{static_cast<int>(above - knots_.begin()) - 4, {1}};
  // Each spline of one degree hands a share of itself to its two neighbours of the next.
  for (int degree = 1; degree <= 3; ++degree) {
    double handed_on = 0;
    for (int k = 0; k < degree; ++k) {
      const double left = above[k - degree], right = above[k], share = values.weights[k] / (right - left);
      values.weights[k] = handed_on + share * (right - x);
      handed_on = share * (x - left);
    }
    values.weights[degree] = handed_on;
  }
  return values;
}

std::vector<double> CubicBSplines::interpolate(std::span<const double> values) const {
  const int last = static_cast<int>(values.size()) - 1;
  const double* x = &knots_[3];
  // The second coefficient from an end lies on the tangent there, a third of the way to the next knot.
  const auto on_tangent = [&](int a, int b, int c) {
    const auto chord = [&](int i, int j) { return (values[j] - values[i]) / (x[j] - x[i]); };
    return values[a] + (chord(a, b) + chord(a, c) - chord(b, c)) * (x[b] - x[a]) / 3;
  };
  std::vector<double> coefficients(size()), coupling(size());
  coefficients[0] = values[0];
  coefficients[1] = on_tangent(0, 1, 2);
  coefficients[last + 1] = on_tangent(last, last - 1, last - 2);
  coefficients[last + 2] = values[last];

  // Three splines meet at each inner knot, so the system is tridiagonal.
  for (int i = 1; i < last; ++i) {
    const auto weights = at(x[i]).weights;
    const double pivot = weights[1] - weights[0] * coupling[i];
    coefficients[i + 1] = (values[i] - weights[0] * coefficients[i]) / pivot;
    coupling[i + 1] = weights[2] / pivot;
  }
  for (int i = last; i > 1; --i) coefficients[i] -= coupling[i] * coefficients[i + 1];
  return coefficients;
}

}  // namespace lehmann
