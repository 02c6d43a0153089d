#include "formats/time_functions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>

#include "base/units.hpp"
#include "formats/fields.hpp"

namespace lehmann {
namespace {

constexpr double for_ever = std::numeric_limits<double>::infinity();

/// A Gaussian exp(-t² / width²) falls to 1e-7 at 4.02 widths, and its spectrum at the frequency 1.28 / width.
Pulse gaussian_of_width(double width, double lead) {
  const auto value = [width](double t) { return std::exp(-t * t / (width * width)) / (width * std::sqrt(pi)); };
  return {{value, -4.02 * width, 4.02 * width, width / 3}, lead};
}

/// Rises as a cosine from 0 at t = 0 to 1 at t = length.
double fade_in(double t, double length) { return t <= 0 ? 0 : t < length ? (1 - std::cos(pi * t / length)) / 2 : 1; }

double sinc(double x) { return x == 0 ? 1 : std::sin(pi * x) / (pi * x); }

/// The impulse response of a filter that passes all below `pass` [Hz] and tapers as a cosine to nothing at `stop`.
double raised_cosine(double t, double pass, double stop) {
  const double x = (stop - pass) * t;  // cos(pi x) / (1 - 4 x²), as two sincs, has no 0 / 0 at x = 1/2
  return (pass + stop) * sinc((pass + stop) * t) * pi / 4 * (sinc(x + 0.5) + sinc(x - 0.5));
}

struct TimeTable {
  std::vector<double> times, values;

  [[nodiscard]] double at(double t) const {
    const std::size_t next = std::ranges::upper_bound(times, t) - times.begin();
    if (next == 0) return 0;
    if (next == times.size()) return values.back();
    return std::lerp(values[next - 1], values[next], (t - times[next - 1]) / (times[next] - times[next - 1]));
  }
};

}  // namespace

Pulse smooth_step(double half_duration) {
  const double width = half_duration / triangle_to_gaussian;
  const auto value = [width](double t) { return std::erfc(-t / width) / 2; };
  return {{value, -3.68 * width, 3.68 * width, width / 3}, 1.5 * half_duration};
}

Pulse gaussian_pulse(double half_duration) {
  return gaussian_of_width(half_duration / triangle_to_gaussian, 1.5 * half_duration);
}

Pulse narrow_gaussian_pulse(double half_duration) { return gaussian_of_width(half_duration / pi, 1.5 * half_duration); }

Pulse squared_sine_step(double half_duration) {
  const auto value = [half_duration](double t) {
    const double x = std::clamp(t / half_duration, -1.0, 1.0);
    return (1 + x + std::sin(pi * x) / pi) / 2;
  };
  return {{value, -half_duration, half_duration, half_duration / 32}, half_duration};
}

Pulse ricker_wavelet(double frequency) {
  const auto value = [frequency](double t) {
    const double x = pi * frequency * t;
    return (1 - 2 * x * x) * std::exp(-x * x);
  };
  const double extent = 4.45 / (pi * frequency);
  return {{value, -extent, extent, 0.1 / frequency}, 1.2 / frequency};
}

Pulse faded_sine(double period) {
  const double fade = std::ceil(200 / period) * period;
  const auto value = [=](double t) { return std::sin(2 * pi * t / period) * fade_in(t, fade); };
  return {{value, 0, for_ever, period / 16}};
}

Pulse band_limited_impulse(const std::array<double, 4>& periods, double delay) {
  const auto value = [=](double t) {
    return fade_in(t, delay / 5) * (raised_cosine(t - delay, 1 / periods[2], 1 / periods[3]) -
                                    raised_cosine(t - delay, 1 / periods[0], 1 / periods[1]));
  };
  return {{value, 0, for_ever, periods[3] / 8}};
}

std::optional<Pulse> parse_time_function(std::string_view text, const std::string& file, Diagnostics& diagnostics) {
  constexpr Field time_field{"time", "s", -1e7, 1e7}, value_field{"value", "", -1e30, 1e30};
  const std::size_t earlier_errors = diagnostics.errors().size();
  const auto table = std::make_shared<TimeTable>();
  double finest = for_ever;
  for (const Line& line : content_lines(text)) {
    const Place place{file, line.number};
    const std::vector<std::string_view> columns = split_columns(trimmed(line.text.substr(0, line.text.find('#'))), 2);
    if (columns.size() != 2) {
      diagnostics.error(place, fmt::format("{} is not two columns", in_quotes(line.text)), "a time in s, and a value");
      break;
    }
    const double time = time_field.read(columns[0], place, "the time function", diagnostics);
    const double value = value_field.read(columns[1], place, "the time function", diagnostics);
    if (diagnostics.errors().size() > earlier_errors) break;
    if (!table->times.empty()) finest = std::min(finest, time - table->times.back());
    if (finest <= 0) {
      diagnostics.error(place, fmt::format("time = {} comes after {}", time, table->times.back()), "rising times");
      break;
    }
    table->times.push_back(time);
    table->values.push_back(value);
  }
  if (diagnostics.errors().size() > earlier_errors) return std::nullopt;
  if (table->times.size() < 2) {
    diagnostics.error({file}, fmt::format("has {} rows", table->times.size()), "2 or more");
    return std::nullopt;
  }

  // The corners between rows have no highest frequency: resolve the rows and the whole shape, within a bounded cost.
  const double begin = table->times.front(), end = table->times.back();
  const double sampling = std::clamp(finest / 4, (end - begin) / 4e6, (end - begin) / 256);
  return Pulse{{[table](double t) { return table->at(t); }, begin, end, sampling}, std::max(0.0, -begin)};
}

TimeFunction delayed(TimeFunction function, double delay) {
  if (delay == 0) return function;
  return {[value = std::move(function.value), delay](double t) { return value(t - delay); }, function.begin + delay,
          function.end + delay, function.sampling};
}

}  // namespace lehmann
