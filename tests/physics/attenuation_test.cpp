#include "physics/attenuation.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "base/units.hpp"

namespace lehmann {
namespace {

constexpr double band_start = 17.37;  // [s]

/// The angular frequency at 0 to 1 of the way from the band's shortest period to its longest.
double within_band(double fraction) { return 2 * pi / band_start * std::pow(10, -1.75 * fraction); }

class BandWithQ : public testing::TestWithParam<double> {
 protected:
  /// Over that at 1 Hz.
  [[nodiscard]] double phase_speed(double omega) const {
    return 1 / (1.0 / std::sqrt(band.modulus_at(1 / q, omega))).real();
  }
  const double q = GetParam();
  const AbsorptionBand band{band_start};
};

TEST_P(BandWithQ, HoldsQToAFewPercent) {
  for (int i = 0; i <= 50; ++i) {
    const std::complex<double> modulus = band.modulus_at(1 / q, within_band(i / 50.0));
    EXPECT_NEAR(modulus.real() / modulus.imag(), q, (q < 50 ? 0.05 : 0.03) * q) << i;
  }
}

TEST_P(BandWithQ, DispersesByTheLogarithmicLaw) {
  // Liu, Anderson & Kanamori (1976) at the centre, and Kjartansson's (1979) power law from there.
  const double centre = within_band(0.5), speed = std::sqrt(1 + 2 / (pi * q) * std::log(centre / (2 * pi)));
  EXPECT_NEAR(phase_speed(centre), speed, 1e-6);
  // Causality ties the speed to Q at all frequencies, so the law fades towards the band's ends.
  for (int i = 10; i <= 40; ++i) {
    const double omega = within_band(i / 50.0);
    EXPECT_NEAR(phase_speed(omega) / speed, std::pow(omega / centre, std::atan(1 / q) / pi), 0.05 / q) << i;
  }
}

TEST_P(BandWithQ, LosesEnergyInEverySolid) {
  const AnelasticModuli moduli = band.moduli(1 / q);
  for (const double share : moduli.shares) EXPECT_GT(share, 0);
  EXPECT_GT(moduli.defect, 0);
  EXPECT_LT(moduli.defect, moduli.unrelaxed);
  // Both are interpolated from a table.
  EXPECT_NEAR(moduli.in_band, band.modulus_at(1 / q, pi / band_start).real(), 1e-6);
}

INSTANTIATE_TEST_SUITE_P(FromSedimentToCrust, BandWithQ, testing::Values(10, 20, 84.6, 312, 9000));

TEST(AbsorptionBand, LeavesAnElasticSolidAlone) {
  EXPECT_NEAR(std::abs(AbsorptionBand(band_start).modulus_at(0, within_band(0.3)) - 1.0), 0, 1e-10);
}

TEST(AbsorptionBand, KeepsAPositiveModulusOnTheCoarsestMesh) {
  // At NEX 16 the band's centre is at 2,000 s, where the logarithmic law has taken half of the modulus.
  const AnelasticModuli moduli = AbsorptionBand(278).moduli(1 / AbsorptionBand::lowest_q);
  EXPECT_GT(moduli.unrelaxed - moduli.defect, 0.3);
}

}  // namespace
}  // namespace lehmann
