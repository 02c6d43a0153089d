#include "adjoint/misfit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/fourier.hpp"
#include "base/units.hpp"

namespace lehmann {
namespace {

using Signal = std::vector<double>;
using Complex = std::complex<double>;

/// The parts of a record and of a window that each of its two tapers takes.
constexpr double record_ramp = 0.05, window_ramp = 0.1;

double cosine_taper(double time, double begin, double end, double ramp) {
  const double inside = std::clamp(std::min(time - begin, end - time) / (ramp * (end - begin)), 0.0, 1.0);
  return (1 - std::cos(pi * inside)) / 2;
}

/// Multiplies the spectrum by `response(omega)`. At least `padding` seconds of zeros keep the ends apart.
template <class Response>
Signal convolved(const Signal& signal, double interval, double padding, Response response) {
  const int length = fft_length(static_cast<double>(signal.size()) + padding / interval);
  Spectrum spectrum = spectrum_of(signal, length);
  spectrum.front() = spectrum.back() = 0;
  for (int k = 1; k < length / 2; ++k) spectrum[k] *= response(2 * pi * k / (length * interval));
  return samples_of(spectrum, signal.size());
}

Signal band_passed(const Signal& signal, double interval, const MisfitRule& rule) {
  const double low = 2 * pi / rule.longest_period, high = 2 * pi / rule.shortest_period;
  const double ringing = std::min(8 * rule.longest_period, 4 * interval * static_cast<double>(signal.size()));
  return convolved(signal, interval, ringing, [&](double omega) {
    return 1 / (1 + std::pow((omega * omega - low * high) / (omega * (high - low)), 8));
  });
}

/// It is antisymmetric.
Signal hilbert_transform(const Signal& signal) {
  return convolved(signal, 1, static_cast<double>(signal.size()), [](double) { return Complex(0, -1); });
}

double signal_energy(const Signal& signal) {
  return std::inner_product(signal.begin(), signal.end(), signal.begin(), 0.0);
}

/// The samples within a window. The two traces are already multiplied by its taper.
struct Excerpt {
  int first;
  double interval;
  Signal taper, synthetic, observed;
};

Excerpt excerpt_of(const Window& window, const TimeGrid& grid, const Signal& synthetic, const Signal& observed) {
  const double first = std::ceil((window.begin - grid.start) / grid.interval);
  Excerpt excerpt{static_cast<int>(std::max(first, 0.0)), grid.interval};
  for (int n = excerpt.first; n < grid.samples && grid.time(n) <= window.end; ++n) {
    const double taper = excerpt.taper.emplace_back(cosine_taper(grid.time(n), window.begin, window.end, window_ramp));
    excerpt.synthetic.push_back(taper * synthetic[n]);
    excerpt.observed.push_back(taper * observed[n]);
  }
  return excerpt;
}

/// A measure, and its derivative by an excerpt's synthetic:  delta value = integral(force delta s dt).
struct Measure {
  double value = 0;
  Signal force;
};

/// The peak of  C(lag) = sum of d(n + lag) s(n),  with d continued between its samples by its Fourier series.
class CorrelationPeak {
 public:
  explicit CorrelationPeak(const Excerpt& excerpt)
      : count_(static_cast<int>(excerpt.taper.size())),
        length_(fft_length(2.0 * count_)),
        interval_(excerpt.interval),
        observed_(spectrum_of(excerpt.observed, length_)),
        cross_(spectrum_of(excerpt.synthetic, length_)) {
    observed_.back() = 0;  // Nyquist's frequency has no phase, and cannot be shifted
    for (std::size_t k = 0; k < cross_.size(); ++k) cross_[k] = observed_[k] * std::conj(cross_[k]);
    const Signal sampled = samples_of(cross_, length_);
    int best = 0;
    for (int lag = -count_ / 2; lag <= count_ / 2; ++lag) {
      if (sampled[(lag + length_) % length_] > sampled[(best + length_) % length_]) best = lag;
    }
    lag_ = best;
    constexpr int newton_steps = 6;
    for (int step = 0; step < newton_steps && is_peak_; ++step) {
      const double curvature = derivative(2);
      is_peak_ = curvature < 0 && std::abs((lag_ -= derivative(1) / curvature) - best) <= 1;
    }
    if (!is_peak_) lag_ = best;
  }

  [[nodiscard]] double delay() const { return lag_ * interval_; }
  [[nodiscard]] double height() const { return derivative(0); }

  /// C' stays zero at the peak, so  delta lag = -sum of d'(n + lag) delta s(n) / C''.  A delay that is only the end
  /// of the range searched does not move.
  [[nodiscard]] Measure traveltime() const {
    Spectrum slope = observed_;
    const double factor = is_peak_ ? -delay() / derivative(2) : 0;
    for (std::size_t k = 0; k < slope.size(); ++k) slope[k] *= factor * shift(k, 1);
    return {delay() * delay() / 2, samples_of(slope, count_)};
  }

 private:
  /// What advances bin k by the lag, and differentiates it `order` times.
  [[nodiscard]] Complex shift(std::size_t k, int order) const {
    const double omega = 2 * pi * static_cast<double>(k) / length_;
    return std::polar(std::pow(omega, order), omega * lag_ + order * pi / 2);
  }

  [[nodiscard]] double derivative(int order) const {
    double sum = 0;
    for (std::size_t k = 0; k < cross_.size(); ++k) sum += (k == 0 ? 1 : 2) * (cross_[k] * shift(k, order)).real();
    return sum / length_;
  }

  int count_, length_;
  double interval_, lag_ = 0;
  bool is_peak_ = true;
  Spectrum observed_, cross_;
};

Measure waveform_measure(const Excerpt& excerpt) {
  Signal residual = excerpt.synthetic;
  for (std::size_t n = 0; n < residual.size(); ++n) residual[n] -= excerpt.observed[n];
  return {signal_energy(residual) * excerpt.interval / 2, std::move(residual)};
}

/// An analytic signal z over its envelope  E = sqrt(|z|² + level mean(|z|²)).  The water level keeps the gaps between
/// arrivals, where the phase is noise, from counting; being relative, it leaves the amplitude without effect.
struct Phasors {
  static constexpr double level = 0.01;

  explicit Phasors(const Signal& signal) {
    const Signal quadrature = hilbert_transform(signal);
    const double water =
        level * (signal_energy(signal) + signal_energy(quadrature)) / static_cast<double>(signal.size());
    for (std::size_t n = 0; n < signal.size(); ++n) {
      const Complex analytic(signal[n], quadrature[n]);
      units.push_back(analytic / envelope.emplace_back(std::sqrt(std::norm(analytic) + water)));
    }
  }

  Signal envelope;
  std::vector<Complex> units;
};

Measure phase_measure(const Excerpt& excerpt) {
  const Phasors synthetic(excerpt.synthetic), observed(excerpt.observed);
  const std::size_t count = excerpt.taper.size();
  Measure measure{0, Signal(count)};
  std::vector<Complex> by_analytic(count);
  double by_water = 0;
  for (std::size_t n = 0; n < count; ++n) {
    const Complex unit = synthetic.units[n], residual = unit - observed.units[n];
    const double weight = excerpt.taper[n] / synthetic.envelope[n], along = (std::conj(residual) * unit).real();
    measure.value += excerpt.taper[n] * std::norm(residual) * excerpt.interval / 2;
    by_analytic[n] = weight * (residual - along * unit);
    by_water -= weight * along / synthetic.envelope[n];
  }
  Signal by_quadrature(count);
  for (std::size_t n = 0; n < count; ++n) {
    const Complex analytic = synthetic.envelope[n] * synthetic.units[n];
    const Complex whole = by_analytic[n] + by_water * Phasors::level / static_cast<double>(count) * analytic;
    measure.force[n] = whole.real();
    by_quadrature[n] = whole.imag();
  }
  const Signal turned = hilbert_transform(by_quadrature);
  for (std::size_t n = 0; n < count; ++n) measure.force[n] -= turned[n];
  return measure;
}

/// Adds the window's part to the derivative by the filtered trace.
Measurement measure_window(MisfitKind kind, const Excerpt& excerpt, double weight, Signal& force) {
  Measurement measurement;
  Measure measure;
  const double synthetic = std::sqrt(signal_energy(excerpt.synthetic)),
               observed = std::sqrt(signal_energy(excerpt.observed));
  if (kind == MisfitKind::waveform) measure = waveform_measure(excerpt);
  if (synthetic > 0 && observed > 0) {
    const CorrelationPeak peak(excerpt);
    measurement = {0, peak.delay(), peak.height() / (synthetic * observed), std::log(observed / synthetic)};
    if (kind == MisfitKind::traveltime) measure = peak.traveltime();
    if (kind == MisfitKind::phase) measure = phase_measure(excerpt);
  }
  measurement.misfit = weight * measure.value;
  for (std::size_t n = 0; n < measure.force.size(); ++n) {
    force[excerpt.first + n] += weight * excerpt.taper[n] * measure.force[n];
  }
  return measurement;
}

}  // namespace

StationMisfit measure_misfit(const MisfitRule& rule, const TimeGrid& grid,
                             const std::array<std::vector<float>, 3>& displacement,
                             std::span<const Observation> observations) {
  StationMisfit result;
  for (const Observation& observation : observations) {
    Signal taper(grid.samples), synthetic(grid.samples), observed(grid.samples), force(grid.samples);
    for (int n = 0; n < grid.samples; ++n) {
      taper[n] = cosine_taper(grid.time(n), observation.begin, observation.end, record_ramp);
      synthetic[n] =
          taper[n] * dot(observation.direction, {displacement[0][n], displacement[1][n], displacement[2][n]});
      observed[n] = taper[n] * observation.samples[n];
    }
    synthetic = band_passed(synthetic, grid.interval, rule);
    observed = band_passed(observed, grid.interval, rule);
    for (const Window& window : observation.windows) {
      const Excerpt excerpt = excerpt_of(window, grid, synthetic, observed);
      result.measurements.push_back(measure_window(rule.kind, excerpt, window.weight, force));
    }
    force = band_passed(force, grid.interval, rule);
    for (int axis = 0; axis < 3; ++axis) {
      if (observation.direction[axis] == 0) continue;
      result.force[axis].resize(grid.samples);
      for (int n = 0; n < grid.samples; ++n) {
        result.force[axis][n] += static_cast<float>(observation.direction[axis] * taper[n] * force[n]);
      }
    }
  }
  return result;
}

}  // namespace lehmann
