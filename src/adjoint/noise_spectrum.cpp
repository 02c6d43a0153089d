#include "adjoint/noise_spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "base/fourier.hpp"
#include "base/units.hpp"
#include "wave/time_warp.hpp"

namespace lehmann {
namespace {

/// The first value that is at least `share` of the largest, and the one after the last.
template <class Values>
std::array<int, 2> significant_span(const Values& values, double share) {
  double peak = 0;
  for (const auto& value : values) peak = std::max(peak, std::abs(value));
  const auto counts = [&](const auto& value) { return std::abs(value) >= share * peak; };
  return {static_cast<int>(std::ranges::find_if(values, counts) - values.begin()),
          static_cast<int>(values.rend() - std::find_if(values.rbegin(), values.rend(), counts))};
}

}  // namespace

NoiseSpectrum band_limited_noise(const TimeGrid& grid, std::span<const float> samples, double shortest_period) {
  const double cycle = 2 * pi / shortest_period, pass = TimeWarp::source_pass * cycle, stop = 3 * cycle;
  // The time warp samples a function at this interval, so it never meets the straight lines between the samples.
  const double interval = shortest_period / (4 * TimeWarp::source_stop), reach = 50 / (stop - pass);
  const TimeGrid fine{grid.start - reach, interval, static_cast<int>((grid.end() - grid.start + 2 * reach) / interval)};
  const Resampler filter(grid, fine,
                         {grid.start, stop, 0, [](double omega) { return omega; },
                          [&](double omega) { return roll_off(omega, pass, stop); }});
  const std::vector<double> filtered = filter(std::vector<double>(samples.begin(), samples.end()));

  const int length = fft_length(2.0 * fine.samples);
  const double bandwidth = 2 * pi / (length * interval) * significant_span(spectrum_of(filtered, length), 1e-3)[1];

  const auto [first, end] = significant_span(filtered, 1e-6);
  const auto table = std::make_shared<std::vector<double>>(filtered.begin() + first, filtered.begin() + end);
  table->insert(table->end(), {0, 0});
  const double begin = fine.time(first);
  const auto value = [=](double t) {
    const double place = std::min((t - begin) / interval, static_cast<double>(table->size() - 2));
    if (place < 0) return 0.0;
    const auto below = static_cast<std::size_t>(place);
    return std::lerp((*table)[below], (*table)[below + 1], place - static_cast<double>(below));
  };
  return {{value, begin, fine.time(end), interval}, bandwidth};
}

}  // namespace lehmann
