#include "wave/time_warp.hpp"

#include <algorithm>
#include <cmath>

#include "base/units.hpp"

namespace lehmann {
namespace {

/// How far the sources' filter reaches in time, in shortest periods.
constexpr double filter_reach = 1.6;
/// The fastest frequency travels this much too fast, at the longest step.
constexpr double largest_shift = 0.3;
/// The record fades out over so many of its samples, after a few more that are left whole.
constexpr int taper_samples = 28, spare_samples = 6;
/// The record and the output are filtered from this part of their Nyquist frequencies on.
constexpr double alias_pass = 0.6;

}  // namespace

TimeWarp::TimeWarp(double time_step, double shortest_period, double origin, const TimeGrid& output)
    : time_step_(time_step),
      shortest_period_(shortest_period),
      origin_(origin),
      output_(output),
      record_stride_(std::max(1, static_cast<int>(shortest_period * longest_step / time_step))) {
  const bool filtered = alias_pass / (2 * output.interval) < source_stop / shortest_period;
  const double end = output.end() + (filtered ? 25 * output.interval : 0);
  // The shift of a frequency grows as its cube, so after n steps it blurs the record's end into an Airy function of
  // width (n / 8)^(1/3) steps. Five widths keep the taper's forerunner out of the output.
  const double steps = (end - origin) / time_step, blur = 5 * std::cbrt(std::abs(steps) / 8);
  last_step_ = static_cast<int>(std::ceil(steps + blur)) + (spare_samples + taper_samples) * record_stride_;
}

History TimeWarp::warp_source(const TimeFunction& function) const {
  // A step has no Fourier transform, but its rate has. The sum over the steps then divides by exactly the frequency
  // that the scheme needs.
  const double reach = filter_reach * shortest_period_;
  const double end = std::min(function.end, origin_ + (1 + largest_shift) * last_step_ * time_step_ + 2 * reach);
  if (!(end >= function.begin)) return {};
  const double interval = std::min(function.sampling, shortest_period_ / (3 * source_stop));
  const TimeGrid from{function.begin - interval / 2, interval, static_cast<int>((end - function.begin) / interval) + 3};
  std::vector<double> rate(from.samples);
  double previous = 0;
  for (int n = 0; n < from.samples; ++n) {
    const double value = function.value(std::min(function.begin + n * interval, function.end));
    rate[n] = (value - previous) / interval;
    previous = value;
  }

  const double cycle = 2 * pi / shortest_period_, highest = scheme_frequency(source_stop * cycle);
  const double earliest = (function.begin - origin_) * std::cos(highest * time_step_ / 2) - reach;
  History history{static_cast<int>(std::floor(earliest / time_step_))};
  const int last = static_cast<int>(std::ceil((end - origin_ + reach) / time_step_));
  const auto frequency = [this](double omega) { return true_frequency(omega); };
  const auto gain = [&](double omega) {
    const double half_turn = true_frequency(omega) * interval / 2;  // the differences above damp by sin(x) / x
    return roll_off(true_frequency(omega), source_pass * cycle, source_stop * cycle) *
           (half_turn > 0 ? half_turn / std::sin(half_turn) : 1);
  };
  const TimeGrid to{time(history.first) - time_step_ / 2, time_step_, last - history.first + 1};
  double sum = 0, peak = 0;
  for (const double value : Resampler(from, to, {origin_, highest, 0, frequency, gain})(rate)) {
    history.values.push_back(static_cast<float>(sum += value * time_step_));
    peak = std::max(peak, std::abs(sum));
  }
  // The tails that the filter added are nil for a smooth function, and the run need not start so early.
  const auto starts = std::ranges::find_if(history.values, [&](float value) { return std::abs(value) > 2e-6 * peak; });
  history.first += static_cast<int>(starts - history.values.begin());
  history.values.erase(history.values.begin(), starts);
  // A pulse has to end at exactly zero, or its round-off would push on for the rest of the run.
  if (!history.values.empty() && std::abs(previous) < 1e-5 * peak) history.values.back() = 0;
  return history;
}

History TimeWarp::warp_adjoint_source(const TimeGrid& grid, std::span<const float> force, int first_step) const {
  const double cycle = 2 * pi / shortest_period_;
  const Resampler::Mapping mapping{origin_, scheme_frequency(adjoint_stop * cycle), 8 * shortest_period_,
                                   [this](double omega) { return true_frequency(omega); },
                                   // The cosine is the slope of the true frequency.
                                   [&](double omega) {
                                     return roll_off(true_frequency(omega), adjoint_pass * cycle,
                                                     adjoint_stop * cycle) *
                                            std::cos(omega * time_step_ / 2);
                                   }};
  const TimeGrid steps{time(first_step), time_step_, last_step_ - first_step + 1};
  const std::vector<double> warped = Resampler(grid, steps, mapping)(std::vector<double>(force.begin(), force.end()));
  return {-last_step_, {warped.rbegin(), warped.rend()}};
}

Resampler::Mapping TimeWarp::to_true_frequencies() const {
  // The band ends only where the record does. A narrower one would ring with the taper, back into the output.
  const double stop = true_frequency(pi / (record_stride_ * time_step_)), nyquist = pi / output_.interval;
  const double farthest = std::max(last_step_ * time_step_, origin_ - output_.start);
  return {origin_, stop, largest_shift * farthest + 25 * output_.interval,
          [this](double omega) { return scheme_frequency(omega); },
          [=](double omega) {
            return roll_off(omega, alias_pass * stop, stop) * roll_off(omega, alias_pass * nyquist, nyquist);
          }};
}

TimeWarp::Unwarp::Unwarp(const TimeWarp& warp, int first_step, int samples)
    : resampler_({warp.time(first_step), warp.record_stride_ * warp.time_step_, samples}, warp.output_,
                 warp.to_true_frequencies()) {}

std::vector<float> TimeWarp::Unwarp::operator()(std::vector<double> record) const {
  const int count = static_cast<int>(record.size());
  for (int n = std::max(0, count - taper_samples); n < count; ++n)
    record[n] *= roll_off(n, count - taper_samples, count);
  const std::vector<double> trace = resampler_(record);
  return {trace.begin(), trace.end()};
}

}  // namespace lehmann
