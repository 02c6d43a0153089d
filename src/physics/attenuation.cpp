#include "physics/attenuation.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "base/units.hpp"

namespace lehmann {
namespace {

constexpr int loss_intervals = 200;

/// What one solid of unit strength adds to the modulus.
std::complex<double> solid_response(double omega, double time) {
  return std::complex(0.0, omega * time) / std::complex(1.0, omega * time);
}

}  // namespace

AbsorptionBand::AbsorptionBand(double shortest_period) : shortest_period_(shortest_period), times_{} {
  for (int l = 0; l < SOLIDS; ++l)
    times_[l] = shortest_period * std::pow(10, band_decades * l / (SOLIDS - 1)) / (2 * pi);
  for (int i = 0; i <= loss_intervals; ++i) table_.push_back(fit(std::max(1e-12, i / lowest_q / loss_intervals)));
}

AnelasticModuli AbsorptionBand::fit(double loss) const {
  // Q Im(mu) = Re(mu) is linear in the strengths. Reweighting turns least squares into the least sum of absolute
  // errors, which fits the inside of the band better and its edges a little worse.
  constexpr int frequencies = 100;
  std::array<Eigen::Vector3d, frequencies> rows;
  for (int i = 0; i < frequencies; ++i) {
    const double omega = 2 * pi / shortest_period_ * std::pow(10, -band_decades * i / (frequencies - 1));
    for (int l = 0; l < SOLIDS; ++l) {
      const std::complex<double> response = solid_response(omega, times_[l]);
      rows[i][l] = response.imag() - loss * response.real();
    }
  }
  Eigen::Vector3d strengths = Eigen::Vector3d::Zero();
  for (int pass = 0; pass < 12; ++pass) {
    Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
    Eigen::Vector3d right = Eigen::Vector3d::Zero();
    for (const Eigen::Vector3d& row : rows) {
      const double weight = 1 / std::max(std::abs(row.dot(strengths) - 1), 1e-3);
      normal += weight * row * row.transpose();
      right += weight * row;
    }
    strengths = normal.llt().solve(right);
  }
  strengths *= loss;

  // The phase speed at the band's centre is that of constant Q.
  const double centre = 1 / times_[SOLIDS / 2];
  std::complex<double> over_relaxed = 1;
  for (int l = 0; l < SOLIDS; ++l) over_relaxed += strengths[l] * solid_response(centre, times_[l]);
  const double relaxed =
      (1 + 2 / pi * loss * std::log(centre / (2 * pi))) * std::pow((1.0 / std::sqrt(over_relaxed)).real(), 2);

  AnelasticModuli moduli{.defect = relaxed * strengths.sum()};
  moduli.in_band = moduli.unrelaxed = relaxed + moduli.defect;
  for (int l = 0; l < SOLIDS; ++l) {
    moduli.shares[l] = strengths[l] / strengths.sum();
    moduli.in_band -= moduli.defect * moduli.shares[l] * remainder(l);
  }
  return moduli;
}

double AbsorptionBand::remainder(int solid) const {
  return 1 - solid_response(pi / shortest_period_, times_[solid]).real();
}

AnelasticModuli AbsorptionBand::moduli(double loss) const {
  const double position = std::clamp(loss * lowest_q, 0.0, 1.0) * loss_intervals;
  const int below = std::min(static_cast<int>(position), loss_intervals - 1);
  const AnelasticModuli &a = table_[below], &b = table_[below + 1];
  const auto between = [t = position - below](double low, double high) { return low + t * (high - low); };
  return {between(a.unrelaxed, b.unrelaxed),
          between(a.in_band, b.in_band),
          between(a.defect, b.defect),
          {between(a.shares[0], b.shares[0]), between(a.shares[1], b.shares[1]), between(a.shares[2], b.shares[2])}};
}

AnelasticModuli AbsorptionBand::slopes(double loss) const {
  constexpr double change = 0.5 / lowest_q / loss_intervals;
  const double low = std::clamp(loss - change, 0.0, 1 / lowest_q - 2 * change);
  const AnelasticModuli a = moduli(low), b = moduli(low + 2 * change);
  AnelasticModuli slopes{(b.unrelaxed - a.unrelaxed) / (2 * change), (b.in_band - a.in_band) / (2 * change),
                         (b.defect - a.defect) / (2 * change)};
  for (int l = 0; l < SOLIDS; ++l) {
    slopes.shares[l] = (b.defect * b.shares[l] - a.defect * a.shares[l]) / (b.defect - a.defect);
  }
  return slopes;
}

std::complex<double> AbsorptionBand::modulus_at(double loss, double omega) const {
  const AnelasticModuli fitted = moduli(loss);
  std::complex<double> modulus = fitted.unrelaxed - fitted.defect;
  for (int l = 0; l < SOLIDS; ++l) modulus += fitted.defect * fitted.shares[l] * solid_response(omega, times_[l]);
  return modulus;
}

StepConstants AbsorptionBand::step_constants(double time_step) const {
  StepConstants step{};
  for (int l = 0; l < SOLIDS; ++l) {
    const double half_steps = time_step / (2 * times_[l]);
    step.decay[l] = static_cast<float>((1 - half_steps) / (1 + half_steps));
    step.gain[l] = static_cast<float>(half_steps / (1 + half_steps));
    step.remainder[l] = static_cast<float>(remainder(l));
  }
  return step;
}

}  // namespace lehmann
