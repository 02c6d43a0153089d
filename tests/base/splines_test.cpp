#include "base/splines.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

namespace lehmann {
namespace {

constexpr std::array uneven_knots{-1.0, -0.2, 0.1, 0.5, 2.0, 2.3};

double spline_value(const CubicBSplines& splines, const std::vector<double>& coefficients, double x) {
  const auto [first, weights] = splines.at(x);
  return std::inner_product(weights.begin(), weights.end(), coefficients.begin() + first, 0.0);
}

template <class Function>
std::vector<double> spline_through(const CubicBSplines& splines, const Function& f) {
  auto values = uneven_knots;
  for (double& value : values) value = f(value);
  return splines.interpolate(values);
}

TEST(CubicBSplines, SumToOneEverywhere) {
  const CubicBSplines splines(uneven_knots);
  for (int i = -15; i < 30; ++i) EXPECT_NEAR(spline_value(splines, std::vector(8, 1.0), 0.1 * i), 1, 1e-14);
}

TEST(CubicBSplines, InterpolantPassesThroughItsValues) {
  const CubicBSplines splines(uneven_knots);
  const auto coefficients = spline_through(splines, [](double x) { return std::sin(3 * x); });
  for (const double x : uneven_knots) EXPECT_NEAR(spline_value(splines, coefficients, x), std::sin(3 * x), 1e-13);
}

TEST(CubicBSplines, InterpolantOfAParabolaIsTheParabola) {
  const CubicBSplines splines(uneven_knots);
  const auto parabola = [](double x) { return 2 - x + 3 * x * x; };
  const auto coefficients = spline_through(splines, parabola);
  for (int i = -10; i <= 23; ++i) EXPECT_NEAR(spline_value(splines, coefficients, 0.1 * i), parabola(0.1 * i), 1e-12);
}

}  // namespace
}  // namespace lehmann
