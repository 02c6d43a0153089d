/// Cubic splines in one variable.
#pragma once

#include <array>
#include <span>
#include <vector>

namespace lehmann {

/// The n + 2 cubic B-splines on n ascending knots, the end knots counted four times.
/// De Boor (1972), J. Approx. Theory 6, 50-62.
class CubicBSplines {
 public:
  /// The four splines that do not vanish at a point: numbers `first` to `first + 3`.
  struct Values {
    int first = 0;
    std::array<double, 4> weights{};
  };

  /// It needs at least three knots.
  explicit CubicBSplines(std::span<const double> knots);

  [[nodiscard]] int size() const { return static_cast<int>(knots_.size()) - 4; }
  /// Beyond the knots, the values at the nearer end.
  [[nodiscard]] Values at(double x) const;
  /// The coefficients of the spline that takes these values at the knots and has, at each end, the slope of the
  /// parabola through the last three.
  [[nodiscard]] std::vector<double> interpolate(std::span<const double> values) const;

 private:
  std::vector<double> knots_;  ///< With the repeats.
};

}  // namespace lehmann
