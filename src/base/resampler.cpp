#include "base/resampler.hpp"

#include <algorithm>
#include <cmath>

#include "base/fourier.hpp"
#include "base/units.hpp"

namespace lehmann {
namespace {

/// The "exponential of a semicircle"; `distance` is in half widths.
constexpr double kernel_shape = 18.6;
double interpolation_kernel(double distance) {
  const double root = kernel_shape * std::sqrt(std::max(1 - distance * distance, 0.0));
  return std::exp(root - kernel_shape);
}

/// The integral of kernel(z) cos(k z) from -1 to 1. The kernel's ends are 1e-8, so the midpoint rule is that exact.
double kernel_transform(double k) {
  constexpr int nodes = 12;
  static const auto table = [] {
    std::array<double, nodes> values{};
    for (int i = 0; i < nodes; ++i) values[i] = interpolation_kernel((i + 0.5) / nodes);
    return values;
  }();
  const std::complex<double> turn = std::polar(1.0, k / nodes);
  std::complex<double> phase = std::polar(1.0, k / (2 * nodes));
  double sum = 0;
  for (const double value : table) sum += value * phase.real(), phase *= turn;
  return 2 * sum / nodes;
}

}  // namespace

Resampler::Resampler(const TimeGrid& from, const TimeGrid& to, const Mapping& mapping)
    : from_length_(fft_length(2.0 * from.samples)),
      to_length_(fft_length(
          (std::max(from.end(), to.end()) - std::min(from.start, to.start) + mapping.spread) / to.interval + 2)),
      to_samples_(to.samples),
      correction_(from.samples) {
  constexpr double half_width = kernel_width / 2.0;
  const int middle = from.samples / 2;
  for (int n = 0; n < from.samples; ++n) {
    correction_[n] = 1 / (half_width * kernel_transform(2 * pi * half_width * (n - middle) / from_length_));
  }
  for (int k = 0; k < to_length_ / 2; ++k) {
    const double omega = 2 * pi * k / (to_length_ * to.interval);
    if (omega >= mapping.highest) break;
    const double source = mapping.source_frequency(omega);
    if (source * from.interval >= pi) break;
    const double position = source * from.interval * from_length_ / (2 * pi);
    Bin& bin = bins_.emplace_back();
    bin.first = static_cast<int>(std::ceil(position - half_width));
    for (int m = 0; m < kernel_width; ++m) {
      bin.weights[m] = interpolation_kernel((bin.first + m - position) / half_width);
    }
    const double phase = omega * (to.start - mapping.origin) - source * (from.time(middle) - mapping.origin);
    bin.factor = mapping.gain(omega) * from.interval / to.interval * std::polar(1.0, phase);
  }
}

std::vector<double> Resampler::operator()(std::span<const double> samples) const {
  const int count = static_cast<int>(correction_.size()), wrap = from_length_ - 1;
  std::vector<double> padded(from_length_);
  for (int n = 0; n < count; ++n) padded[(n - count / 2) & wrap] = samples[n] * correction_[n];
  const Spectrum known = spectrum_of(std::move(padded), from_length_);
  Spectrum wanted(to_length_ / 2 + 1);

  for (std::size_t k = 0; k < bins_.size(); ++k) {
    std::complex<double> sum;
    for (int m = 0; m < kernel_width; ++m) {
      const int bin = (bins_[k].first + m) & wrap;
      sum += bins_[k].weights[m] * (2 * bin <= from_length_ ? known[bin] : std::conj(known[from_length_ - bin]));
    }
    wanted[k] = bins_[k].factor * sum;
  }
  return samples_of(wanted, to_samples_);
}

double roll_off(double x, double pass, double stop) { return std::erfc(6.8 * ((x - pass) / (stop - pass) - 0.5)) / 2; }

}  // namespace lehmann
