/// Isotropic materials whose loss is that of one standard linear solid, centred on the frequency f of the run:
///
///     modulus(omega) = relaxed [1 + tau i omega tau_sigma / (1 + i omega tau_sigma)],    tau_sigma = 1 / (2 pi f)
///
/// P and S waves each have their own tau. Blanch, Robertsson & Symes (1995), Geophysics 60, 176-184.
#pragma once

#include <array>
#include <span>

namespace lehmann::fdtd {

/// How a material carries one kind of wave.
struct WaveLaw {
  double speed = 0;        ///< As given [m/s].
  double attenuation = 0;  ///< At f [Np/m].
  double quality = 0;      ///< Q, or 0 without loss.
  double tau = 0;
  double relaxed_speed = 0;

  [[nodiscard]] bool is_lossy() const { return quality > 0; }
  /// The Q that results at a multiple of f.
  [[nodiscard]] double quality_at(double relative_frequency) const;
};

struct Material {
  double density = 0;  ///< [kg/m³]
  WaveLaw p, s;

  /// Relaxed [Pa].
  [[nodiscard]] double modulus(const WaveLaw& wave) const { return density * wave.relaxed_speed * wave.relaxed_speed; }
  [[nodiscard]] double lambda() const { return modulus(p) - 2 * modulus(s); }
  [[nodiscard]] double poisson_ratio() const { return lambda() / (2 * (lambda() + modulus(s))); }
  /// Whether its bulk modulus has a negative loss, as when only its S waves have any.
  [[nodiscard]] bool gains_energy() const { return 3 * modulus(p) * p.tau < 4 * modulus(s) * s.tau; }
  [[nodiscard]] bool has_valid_poisson_ratio() const { return poisson_ratio() >= -1 && poisson_ratio() <= 0.5; }
};

/// One solid cannot lose more than Q = 1 would, and needs a huge tau on the way there.
inline constexpr double lowest_quality = 1.1;

/// The multiples of f at which tau is fitted: 100, from 0.95 to 1.05.
std::array<double, 100> fitted_frequencies();

/// Q = `factor` pi f / (attenuation speed), or 0 if there is no such wave or no loss.
double quality_of(double speed, double attenuation, double frequency, double factor);

/// With the tau that brings 1 / Q closest to its aim, by least squares. If `keeps_phase_speed`, `speed` is the phase
/// speed at f, and else the relaxed one.
WaveLaw fit_wave_law(double speed, double attenuation, double quality, bool keeps_phase_speed);

/// The longest step [s] for each of these materials by itself, on a grid of this spacing [m]. With loss it also obeys
/// the estimate that BabelViscoFDTD makes, so that scripts get the step that they know.
double uniform_step_limit(std::span<const Material> materials, double frequency, double spacing);

}  // namespace lehmann::fdtd
