/// The time warp, on one oscillator  d²x/dt² + omega² x = f(t),  whose exact response is Duhamel's integral.
#include "wave/time_warp.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "wave/experiment.hpp"

namespace lehmann {
namespace {

constexpr double warp_period = 30, longest_warp_step = warp_period * TimeWarp::longest_step;

/// The filters pass the band to 1e-6, and sources and seismograms are in single precision.
constexpr double warp_accuracy = 1e-5;

/// Steps and samples as a simulation does.
std::vector<double> warped_response(double omega, const TimeFunction& force, const TimeGrid& output,
                                    double step = longest_warp_step) {
  const TimeWarp warp(step, warp_period, std::min(force.begin, output.start), output);
  const History history = warp.warp_source(force);
  std::vector<double> record;
  double x = 0, velocity = 0;
  for (int n = history.first; n <= warp.last_step(); ++n) {
    if ((n - history.first) % warp.record_stride() == 0) record.push_back(x);
    velocity += step * (history.at(n) - omega * omega * x);
    x += step * velocity;
  }
  const std::vector<float> trace = TimeWarp::Unwarp(warp, history.first, static_cast<int>(record.size()))(record);
  return {trace.begin(), trace.end()};
}

/// x(t) = Im[exp(i omega t) integral(f exp(-i omega s) ds)] / omega
std::vector<double> exact_response(double omega, const TimeFunction& force, const TimeGrid& output) {
  std::vector<double> response;
  std::complex<double> integral;
  double reached = force.begin;
  for (int n = 0; n < output.samples; ++n) {
    while (reached < output.time(n)) {
      const double piece = std::min(0.005, output.time(n) - reached), middle = reached + piece / 2;
      integral += piece * force.value(std::min(middle, force.end)) * std::polar(1.0, -omega * middle);
      reached += piece;
    }
    response.push_back((integral * std::polar(1.0, omega * output.time(n))).imag() / omega);
  }
  return response;
}

double warp_error(double period, const TimeFunction& force, const TimeGrid& output, double step = longest_warp_step) {
  return misfit(warped_response(2 * pi / period, force, output, step), exact_response(2 * pi / period, force, output));
}

/// Over these hundred periods, leapfrog alone would gain a radian:  (omega dt)² / 24  of the phase.
constexpr TimeGrid hundred_periods{-40, 0.37, 8000};

TEST(TimeWarp, UndoesThePhaseErrorOfAStepAndAPulse) {
  for (const double step : {longest_warp_step, 0.7, 0.13}) {
    for (const double period : {warp_period / 2, warp_period, 10 * warp_period}) {
      SCOPED_TRACE(testing::Message() << "step " << step << " s, period " << period << " s");
      EXPECT_LT(warp_error(period, smooth_step(10), hundred_periods, step), warp_accuracy);
      EXPECT_LT(warp_error(period, gaussian_pulse(10), hundred_periods, step), warp_accuracy);
    }
  }
}

TEST(TimeWarp, KeepsTheBandOfASharpStep) {
  // The filter smooths the onset, so the comparison starts after it.
  for (const double width : {1.0, 0.02}) {
    EXPECT_LT(warp_error(warp_period, smooth_step(width), {60, 0.37, 8000}), warp_accuracy) << width;
  }
}

TEST(TimeWarp, PlacesALateSource) {
  EXPECT_LT(warp_error(warp_period, smooth_step(10, 2500), hundred_periods), warp_accuracy);
  EXPECT_LT(warp_error(warp_period, gaussian_pulse(10, hundred_periods.end() - 20), hundred_periods), warp_accuracy);
}

TEST(TimeWarp, FollowsASineThatNeverEnds) {
  const TimeFunction sine{[](double t) { return smooth_step(10).value(t) * std::sin(2 * pi * t / 41); }, -40, INFINITY,
                          2};
  EXPECT_LT(warp_error(warp_period, sine, hundred_periods), warp_accuracy);
}

TEST(TimeWarp, CoarseOutputKeepsLongPeriodsAndDoesNotAliasShortOnes) {
  // A period of 30 s, sampled every 25 s, would come back as one of 150 s.
  constexpr TimeGrid coarse{1000, 25, 80};
  EXPECT_LT(warp_error(200, smooth_step(10), coarse), warp_accuracy);
  const double omega = 2 * pi / warp_period;
  for (const double sample : warped_response(omega, smooth_step(10), coarse))
    EXPECT_NEAR(sample * omega * omega, 1, warp_accuracy);
}

}  // namespace
}  // namespace lehmann
