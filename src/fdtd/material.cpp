#include "fdtd/material.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>

#include "base/units.hpp"

namespace lehmann::fdtd {
namespace {

/// 1 / Q = Im(modulus) / Re(modulus).
double loss_at(double x, double tau) { return x * tau / (1 + x * x * (1 + tau)); }

/// Gauss-Newton from the value that is exact at f, which is within 0.1% of the answer.
double fit_tau(double quality) {
  double tau = 2 / (quality - 1);
  for (int pass = 0; pass < 3; ++pass) {
    double gradient = 0, curvature = 0;
    for (const double x : fitted_frequencies()) {
      const double real = 1 + x * x * (1 + tau), slope = x * (1 + x * x) / (real * real);
      gradient += slope * (loss_at(x, tau) - 1 / quality);
      curvature += slope * slope;
    }
    tau -= gradient / curvature;
  }
  return tau;
}

double lossy_step_estimate(const WaveLaw& wave, double frequency, double spacing) {
  constexpr double stencil_sum = 6.5015873;
  const double q = wave.quality, h2 = spacing * spacing;
  const double stiffness = 3 * stencil_sum * std::pow(wave.relaxed_speed, 2) * (std::hypot(q, 1) + q) / (2 * q);
  const double beta = 2 * pi * frequency * h2 / (q * stiffness);
  return std::sqrt(beta * beta + 4 * h2 / stiffness) - beta;
}

}  // namespace

double WaveLaw::quality_at(double relative_frequency) const { return 1 / loss_at(relative_frequency, tau); }

std::array<double, 100> fitted_frequencies() {
  std::array<double, 100> multiples{};
  for (std::size_t n = 0; n < multiples.size(); ++n) multiples[n] = 0.95 + 0.1 * n / (multiples.size() - 1);
  return multiples;
}

double quality_of(double speed, double attenuation, double frequency, double factor) {
  return speed > 0 && attenuation > 0 ? factor * pi * frequency / (attenuation * speed) : 0;
}

WaveLaw fit_wave_law(double speed, double attenuation, double quality, bool keeps_phase_speed) {
  WaveLaw wave{.speed = speed, .attenuation = attenuation, .quality = quality, .relaxed_speed = speed};
  if (!wave.is_lossy()) return wave;
  wave.tau = fit_tau(quality);
  const std::complex<double> i(0, 1), over_relaxed = 1.0 + wave.tau * i / (1.0 + i);
  if (keeps_phase_speed) wave.relaxed_speed *= (1.0 / std::sqrt(over_relaxed)).real();
  return wave;
}

double uniform_step_limit(std::span<const Material> materials, double frequency, double spacing) {
  // The shortest wave along the diagonal has the frequency sqrt(3) (9/8 + 1/24) 2 c / h, and the unrelaxed speed.
  const double courant = 6 / (7 * std::sqrt(3.0));
  double limit = std::numeric_limits<double>::infinity();
  for (const Material& material : materials) {
    for (const WaveLaw& wave : {material.p, material.s}) {
      if (wave.speed > 0) limit = std::min(limit, courant * spacing / (wave.relaxed_speed * std::sqrt(1 + wave.tau)));
      if (wave.is_lossy()) limit = std::min(limit, lossy_step_estimate(wave, frequency, spacing));
    }
  }
  return limit;
}

}  // namespace lehmann::fdtd
