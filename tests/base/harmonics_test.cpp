#include "base/harmonics.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "base/units.hpp"

namespace lehmann {
namespace {

TEST(Legendre, LowDegreesHaveTheirClosedForms) {
  const double latitude = 0.7, s = std::sin(latitude), c = std::cos(latitude);
  const auto x = normalized_legendre(2, latitude);
  EXPECT_NEAR(x[legendre_index(1, 0)], std::sqrt(3 / (4 * pi)) * s, 1e-15);
  EXPECT_NEAR(x[legendre_index(1, 1)], -std::sqrt(3 / (8 * pi)) * c, 1e-15);
  EXPECT_NEAR(x[legendre_index(2, 1)], -std::sqrt(15 / (8 * pi)) * s * c, 1e-15);
}

TEST(Legendre, ObeysTheAdditionTheoremUpToThePole) {
  constexpr int l = 100;
  for (const double latitude : {0.0, -1.0, pi / 2}) {
    const auto x = normalized_legendre(l, latitude);
    double sum = 0;
    for (int m = -l; m <= l; ++m) sum += std::pow(x[legendre_index(l, std::abs(m))], 2);
    EXPECT_NEAR(sum, (2 * l + 1) / (4 * pi), 1e-10);
  }
}

}  // namespace
}  // namespace lehmann
