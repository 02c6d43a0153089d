#include "base/gll.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace lehmann {
namespace {

class GllOfDegree : public testing::TestWithParam<int> {
 protected:
  /// The sum over the points of  weight x^power.
  [[nodiscard]] double weighted_power(const PointValues& weights, int power) const {
    double sum = 0;
    for (int i = 0; i < basis.size; ++i) sum += weights[i] * std::pow(basis.points[i], power);
    return sum;
  }
  const GllBasis& basis = gll_basis(GetParam());
};

TEST_P(GllOfDegree, IntegratesExactlyBelowTwiceItsDegreeAndNoFurther) {
  const int first_inexact = 2 * GetParam();
  for (int power = 0; power < first_inexact; ++power) {
    EXPECT_NEAR(weighted_power(basis.weights, power), power % 2 == 0 ? 2.0 / (power + 1) : 0, 1e-15) << power;
  }
  EXPECT_GT(weighted_power(basis.weights, first_inexact), 2.0 / (first_inexact + 1) + 0.01);
}

TEST_P(GllOfDegree, InterpolatesAndDifferentiatesItsPolynomialsExactly) {
  for (int power = 0; power <= GetParam(); ++power) {
    const auto slope = [power](double x) { return power == 0 ? 0 : power * std::pow(x, power - 1); };
    for (const double x : {-1.0, -0.83, 0.0, 0.31, 1.0}) {
      EXPECT_NEAR(weighted_power(basis.values_at(x), power), std::pow(x, power), 1e-14);
      EXPECT_NEAR(weighted_power(basis.slopes_at(x), power), slope(x), 1e-14);
    }
    for (int i = 0; i < basis.size; ++i) {
      EXPECT_NEAR(weighted_power(basis.derivative[i], power), slope(basis.points[i]), 1e-14);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(TwoToFour, GllOfDegree, testing::Values(2, 3, 4));

}  // namespace
}  // namespace lehmann
