#include "adjoint/misfit.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "base/units.hpp"

namespace lehmann {
namespace {

using Components = std::array<std::vector<float>, 3>;

constexpr TimeGrid misfit_grid{-20, 0.7, 1201};
constexpr double micrometre = 1e-6;

/// A cosine under a Gaussian that is 1.5 periods wide.
std::vector<float> wave_packet(double centre, double period, double amplitude = micrometre, double offset = 0) {
  std::vector<float> samples;
  for (int n = 0; n < misfit_grid.samples; ++n) {
    const double cycles = (misfit_grid.time(n) - centre) / period;
    samples.push_back(
        static_cast<float>(offset + amplitude * std::cos(2 * pi * cycles) * std::exp(-cycles * cycles / 2.25)));
  }
  return samples;
}

/// Of a vertical trace, in one window that leaves the packets whole.
Measurement measure_vertical(MisfitKind kind, const std::vector<float>& synthetic, const std::vector<float>& observed,
                             double weight = 1) {
  const Observation vertical{{0, 0, 1}, observed, misfit_grid.start, misfit_grid.end(), {{100, 700, weight}}};
  return measure_misfit({kind, 10, 90}, misfit_grid, {synthetic, synthetic, synthetic}, {&vertical, 1}).measurements[0];
}

TEST(Misfit, FindsADelayBetweenSamplesAndAnAmplitude) {
  const Measurement found =
      measure_vertical(MisfitKind::traveltime, wave_packet(400, 30), wave_packet(403.21, 30, 2 * micrometre), 3);
  EXPECT_NEAR(found.delay, 3.21, 1e-4);
  EXPECT_NEAR(found.misfit, 3 * 3.21 * 3.21 / 2, 1e-3);
  EXPECT_NEAR(found.correlation, 1, 1e-5);
  EXPECT_NEAR(found.amplitude, std::log(2), 1e-5);
}

TEST(Misfit, OfWaveformsIsHalfTheEnergyOfTheResidualInTheBand) {
  const std::vector<float> silence(misfit_grid.samples);
  const auto misfit_at = [&](double period) {
    return measure_vertical(MisfitKind::waveform, wave_packet(400, period), silence).misfit;
  };
  const auto half_energy = [](double period) { return micrometre * micrometre * 1.5 * period * std::sqrt(pi / 2) / 4; };
  EXPECT_NEAR(misfit_at(30) / half_energy(30), 1, 1e-3);
  EXPECT_LT(misfit_at(3) / half_energy(3), 1e-6);
}

TEST(Misfit, OfPhasesIgnoresAmplitudeAndGrowsAsTheSquareOfADelay) {
  const auto misfit_of = [](double delay, double amplitude) {
    return measure_vertical(MisfitKind::phase, wave_packet(400, 30), wave_packet(400 + delay, 30, amplitude)).misfit;
  };
  EXPECT_LT(misfit_of(0, 7 * micrometre), 1e-9);
  EXPECT_NEAR(misfit_of(0.4, 7 * micrometre) / misfit_of(0.2, micrometre), 4, 0.01);
}

TEST(Misfit, OfASilentTraceIsZeroWhereItHasNoMeaning) {
  const std::vector<float> silence(misfit_grid.samples);
  for (const MisfitKind kind : {MisfitKind::traveltime, MisfitKind::phase}) {
    EXPECT_EQ(measure_vertical(kind, silence, wave_packet(400, 30)).misfit, 0);
    EXPECT_EQ(measure_vertical(kind, wave_packet(400, 30), silence).misfit, 0);
  }
}

class AdjointSourceOf : public testing::TestWithParam<MisfitKind> {};

// The traces differ in shape, have an offset, and reach into the tapers and the flanks of the filter.
TEST_P(AdjointSourceOf, IsTheDerivativeOfItsMisfit) {
  const MisfitRule rule{GetParam(), 28, 70};
  const Components synthetic{wave_packet(300, 33), wave_packet(310, 40, micrometre, micrometre), wave_packet(90, 36)};
  const std::vector<Observation> observations{
      {{0.6, 0.8, 0}, wave_packet(309, 35), -20, 820, {{200, 330, 1}, {290, 420.3, 0.4}}},
      {{-0.8, 0.6, 0}, wave_packet(314, 42, 2 * micrometre), 0, 400, {{250, 400, 2}}},
      {{0, 0, 1}, wave_packet(86, 31), 40, 820, {{40, 170, 1}}}};
  const StationMisfit at_start = measure_misfit(rule, misfit_grid, synthetic, observations);
  ASSERT_EQ(at_start.measurements.size(), 4);

  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<float> change = wave_packet(axis == 2 ? 65 : 345, 29, 2e-3 * micrometre);
    const auto misfit_with = [&](float sign) {
      Components changed = synthetic;
      for (int n = 0; n < misfit_grid.samples; ++n) changed[axis][n] += sign * change[n];
      double sum = 0;
      for (const Measurement& window : measure_misfit(rule, misfit_grid, changed, observations).measurements) {
        sum += window.misfit;
      }
      return sum;
    };
    double predicted = 0;
    for (int n = 0; n < misfit_grid.samples; ++n) {
      predicted += double{at_start.force[axis][n]} * change[n] * misfit_grid.interval;
    }
    EXPECT_NEAR((misfit_with(1) - misfit_with(-1)) / 2 / predicted, 1, 1e-3) << "axis " << axis;
  }
}

std::string misfit_name(const testing::TestParamInfo<MisfitKind>& kind) {
  return std::array{"waveform", "traveltime", "phase"}[static_cast<int>(kind.param)];
}

INSTANTIATE_TEST_SUITE_P(Misfit, AdjointSourceOf,
                         testing::Values(MisfitKind::waveform, MisfitKind::traveltime, MisfitKind::phase), misfit_name);

}  // namespace
}  // namespace lehmann
