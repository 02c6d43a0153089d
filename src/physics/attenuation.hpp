/// Nearly constant Q in shear, from three standard linear solids:
///
///     mu(omega) = mu_R [1 + sum_l y_l i omega tau_l / (1 + i omega tau_l)]
///
///     mu_R  relaxed modulus     tau_l  stress relaxation time [s]     y_l  strength of solid l
///
/// Models give speeds at 1 Hz, outside the band. They are carried to its centre by the dispersion of constant Q, or
/// every phase would arrive early. Liu, Anderson & Kanamori (1976), Geophys. J. R. Astr. Soc. 47, 41-58.
#pragma once

#include <array>
#include <complex>
#include <vector>

#include "physics/backend.hpp"

namespace lehmann {

/// Moduli over the one at 1 Hz.
struct AnelasticModuli {
  double unrelaxed = 1;
  /// The real part at twice the shortest period. Every point carries that, so those with memory stand in only for the
  /// small remainder, and a few of them are enough (after van Driel & Nissen-Meyer 2014, Geophys. J. Int. 199, 1078).
  double in_band = 1;
  double defect = 0;                           ///< Unrelaxed minus relaxed.
  std::array<double, SOLIDS> shares{1, 0, 0};  ///< Of the defect.
};

class AbsorptionBand {
 public:
  /// The lowest Q that the band can represent. Below it the modulus at the band's centre would approach zero.
  static constexpr double lowest_q = 10;
  /// The band's width, in powers of ten.
  static constexpr double band_decades = 1.75;

  /// From this period [s] to 10^1.75 times as long, with relaxation times at both ends and in the middle.
  explicit AbsorptionBand(double shortest_period);

  /// `loss` is 1 / Q. The strengths are those that keep 1 / Q closest to it over the band.
  [[nodiscard]] AnelasticModuli moduli(double loss) const;
  /// The derivatives of `moduli` by the loss. `shares` are those of the defect's derivative.
  [[nodiscard]] AnelasticModuli slopes(double loss) const;
  /// The complex modulus that results at an angular frequency, over the one at 1 Hz.
  [[nodiscard]] std::complex<double> modulus_at(double loss, double omega) const;
  /// Everything but `turn`.
  [[nodiscard]] StepConstants step_constants(double time_step) const;

 private:
  [[nodiscard]] AnelasticModuli fit(double loss) const;
  [[nodiscard]] double remainder(int solid) const;

  double shortest_period_;
  std::array<double, SOLIDS> times_;
  std::vector<AnelasticModuli> table_;  ///< Evenly spaced in loss.
};

}  // namespace lehmann
