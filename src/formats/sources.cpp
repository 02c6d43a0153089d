#include "formats/sources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "formats/geography.hpp"

namespace lehmann {
namespace {

std::array<double, 4> band_periods(const Parameters& parameters) {
  return {parameters.number("SOURCE_T1"), parameters.number("SOURCE_T2"), parameters.number("SOURCE_T3"),
          parameters.number("SOURCE_T4")};
}

/// Gives each source its time function.
class PulseChoice {
 public:
  PulseChoice(const Parameters& parameters, const PulseRules& rules, bool is_force)
      : rules_(rules),
        is_monochromatic_(!is_force && parameters.flag("USE_MONOCHROMATIC_CMT_SOURCE")),
        is_squared_sine_(!is_force && parameters.flag("USE_SINSQ_STF")) {
    if (parameters.flag("STF_IS_UCB_HEAVISIDE"))
      impulse_ = band_limited_impulse(band_periods(parameters), parameters.number("TAU"));
  }

  /// `lengthening` [s] adds to the half duration, after all the rules.
  Pulse operator()(const PointSource& source, double lengthening = 0) const {
    if (rules_.from_file) return *rules_.from_file;
    const double floored = std::max(source.half_duration, rules_.least_half_duration);
    // A movie lengthens durations, but leaves a frequency or a period alone.
    const double half_duration = std::hypot(floored, rules_.movie_half_duration) + lengthening;
    switch (source.waveform) {
      case Waveform::gaussian:
        return gaussian_pulse(half_duration);
      case Waveform::narrow_gaussian:
        return narrow_gaussian_pulse(half_duration);
      case Waveform::ricker:
        return ricker_wavelet(source.half_duration);
      case Waveform::sine:
        return faded_sine(source.half_duration);
      case Waveform::step:
        break;
    }
    if (is_monochromatic_) return faded_sine(floored);
    if (impulse_) return *impulse_;
    return is_squared_sine_ ? squared_sine_step(half_duration) : smooth_step(half_duration);
  }

 private:
  const PulseRules& rules_;
  bool is_monochromatic_, is_squared_sine_;
  std::optional<Pulse> impulse_;
};

}  // namespace

void check_time_function_keys(const Parameters& parameters, const Event& event, Diagnostics& diagnostics) {
  std::vector<std::string_view> chosen;
  if (!parameters.text("SOURCE_TIME_FUNCTION_FILE").empty()) chosen.emplace_back("SOURCE_TIME_FUNCTION_FILE");
  for (const std::string_view key : {"USE_SINSQ_STF", "USE_MONOCHROMATIC_CMT_SOURCE"}) {
    if (parameters.flag(key) && !parameters.flag("USE_FORCE_POINT_SOURCE")) chosen.push_back(key);
  }
  if (parameters.flag("STF_IS_UCB_HEAVISIDE")) {
    chosen.emplace_back("STF_IS_UCB_HEAVISIDE");
    const std::array<double, 4> periods = band_periods(parameters);
    if (!std::ranges::is_sorted(periods, std::greater())) {
      diagnostics.error(parameters.place("SOURCE_T1"),
                        fmt::format("SOURCE_T1 to SOURCE_T4 are {}", fmt::join(periods, ", ")),
                        "periods from the longest to the shortest");
    }
    const auto is_step = [](const PointSource& source) { return source.waveform == Waveform::step; };
    if (!std::ranges::all_of(event.sources, is_step)) {
      diagnostics.warning(parameters.place("STF_IS_UCB_HEAVISIDE"),
                          "STF_IS_UCB_HEAVISIDE acts only on forces of function type 2");
    }
  }
  if (chosen.size() > 1) {
    diagnostics.error(parameters.place(chosen.back()),
                      fmt::format("{} each choose a time function", fmt::join(chosen, " and ")), "one of them");
  }
}

double movie_half_duration(const Parameters& parameters, const MeshSpec& mesh, double radius) {
  if (!parameters.flag("MOVIE_SURFACE") && !parameters.flag("MOVIE_VOLUME")) return 0;
  if (parameters.number("HDUR_MOVIE") > 0) return parameters.number("HDUR_MOVIE");
  // 1.2 times the period that NEX 240 resolves on the Earth, scaled to the widest element.
  const double element = std::max(mesh.width_xi / mesh.nex_xi, mesh.width_eta / mesh.nex_eta) * radius;
  return 1.2 * 18 * element / (pi / 2 / 240 * 6371);
}

void PulseRules::set_durations(const Parameters& parameters, const MeshSpec& mesh, const EarthModel& earth,
                               double step) {
  least_half_duration = 5 * step;
  movie_half_duration = lehmann::movie_half_duration(parameters, mesh, earth.reference().radius());
}

PlacedSources place_sources(const Event& event, const Parameters& parameters, const PulseRules& rules,
                            const EarthModel& earth) {
  const PulseChoice pulse_of(parameters, rules, event.is_force);
  const double earliest_shift = event.earliest_shift();
  PlacedSources placed;
  for (const PointSource& given : event.sources) {
    const Mat3 axes = local_axes(earth, given.location.latitude, given.location.longitude);
    const Pulse pulse = pulse_of(given);
    const double shift = given.time_shift - earliest_shift;
    placed.lead = std::max(placed.lead, pulse.lead - shift);
    placed.sources.push_back({.site = {axes[2], given.location.depth},
                              .moment = transposed(axes) * given.moment_tensor() * axes,
                              .force = transposed(axes) * given.force,
                              .history = delayed(pulse.function, shift)});
  }
  return placed;
}

std::vector<TimeFunction> width_slopes(const Event& event, const Parameters& parameters, const PulseRules& rules) {
  const PulseChoice pulse_of(parameters, rules, event.is_force);
  const bool is_tabulated = !parameters.text("SOURCE_TIME_FUNCTION_FILE").empty();
  const double step = is_tabulated ? 0 : 1e-3 * rules.least_half_duration;
  const double factor = step > 0 ? triangle_to_gaussian / (2 * step) : 0;
  const double earliest_shift = event.earliest_shift();
  std::vector<TimeFunction> slopes;
  for (const PointSource& source : event.sources) {
    const TimeFunction longer = pulse_of(source, step).function, shorter = pulse_of(source, -step).function;
    const auto slope = [=](double t) { return factor * (longer.value(t) - shorter.value(t)); };
    // Little of a short pulse's slope lies at the periods of the mesh, so its tails count for longer than the pulse's.
    constexpr double reach = 1.3;
    slopes.push_back(delayed({slope, reach * longer.begin, reach * longer.end, longer.sampling},
                             source.time_shift - earliest_shift));
  }
  return slopes;
}

}  // namespace lehmann
