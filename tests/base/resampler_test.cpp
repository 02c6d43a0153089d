#include "base/resampler.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace lehmann {
namespace {

/// Its spectrum is below 1e-10 outside 0.2 to 2.2 rad/s.
double wave_packet(double t) { return std::exp(-std::pow((t - 30) / 10, 2)) * std::cos(1.2 * t); }

void expect_resampled(const TimeGrid& to, const Resampler::Mapping& mapping,
                      const std::function<double(double)>& expected) {
  const TimeGrid from{-25, 0.9, 123};
  std::vector<double> samples(from.samples);
  for (int n = 0; n < from.samples; ++n) samples[n] = wave_packet(from.time(n));
  const std::vector<double> result = Resampler(from, to, mapping)(samples);
  ASSERT_EQ(result.size(), to.samples);
  for (int n = 0; n < to.samples; ++n)
    ASSERT_NEAR(result[n], expected(to.time(n)), 2e-7) << "at " << to.time(n) << " s";
}

double unchanged(double omega) { return omega; }
double unit_gain(double /*omega*/) { return 1; }

TEST(Resampler, InterpolatesOntoAnyGrid) {
  // Finer, coarser, within the packet, and so far from it that a short transform would wrap it around.
  for (const TimeGrid& to : {TimeGrid{-31.7, 0.137, 1000}, {3, 1.3, 60}, {29, 0.01, 3}, {200, 0.5, 700}}) {
    expect_resampled(to, {0, 3, 0, unchanged, unit_gain}, wave_packet);
  }
}

TEST(Resampler, StretchesTimeAboutItsOriginByScalingFrequency) {
  // The transform of x(t / a) is a X(a omega).
  constexpr double stretch = 1.3, origin = 11;
  expect_resampled({-40, 0.4, 400},
                   {origin, 3, 30, [](double omega) { return stretch * omega; }, [](double) { return stretch; }},
                   [](double t) { return wave_packet(origin + (t - origin) / stretch); });
}

TEST(Resampler, AppliesItsGain) {
  // A gain of cos(2 omega) is the mean of an advance and a delay of 2 s.
  expect_resampled({0, 0.3, 200}, {0, 3, 4, unchanged, [](double omega) { return std::cos(2 * omega); }},
                   [](double t) { return (wave_packet(t - 2) + wave_packet(t + 2)) / 2; });
}

TEST(Resampler, DropsWhatACoarseGridWouldAlias) {
  expect_resampled({0, 20, 10}, {0, 3, 0, unchanged, unit_gain}, [](double) { return 0; });
}

TEST(RollOff, FallsFromOneToZero) {
  EXPECT_NEAR(roll_off(2, 2, 6), 1, 1e-6);
  EXPECT_DOUBLE_EQ(roll_off(4, 2, 6), 0.5);
  EXPECT_NEAR(roll_off(6, 2, 6), 0, 1e-6);
}

}  // namespace
}  // namespace lehmann
