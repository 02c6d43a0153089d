/// What an Earth model says of one point.
#pragma once

#include <array>
#include <cmath>

namespace lehmann {

/// Density [g/cm³] and wave speeds [km/s] at 1 Hz of a medium with a radial axis of symmetry:
///
///     A = rho vph²,  C = rho vpv²,  L = rho vsv²,  N = rho vsh²,  F = eta (A - 2 L)
///
/// A fluid has vsv = vsh = 0. Love (1927); Dziewonski & Anderson (1981), Phys. Earth Planet. Inter. 25, 297-356.
struct Material {
  double density = 0, vpv = 0, vph = 0, vsv = 0, vsh = 0, eta = 1;
  double q_mu = 0;  ///< Quality factor in shear; 0 stands for no loss.
};

inline bool is_isotropic(const Material& m) { return m.vpv == m.vph && m.vsv == m.vsh && m.eta == 1; }

/// `a` at t = 0, `b` at t = 1, and linear in every member.
inline Material blend(const Material& a, const Material& b, double t) {
  const auto mix = [t](double x, double y) { return x + t * (y - x); };
  return {mix(a.density, b.density), mix(a.vpv, b.vpv), mix(a.vph, b.vph),  mix(a.vsv, b.vsv),
          mix(a.vsh, b.vsh),         mix(a.eta, b.eta), mix(a.q_mu, b.q_mu)};
}

/// The isotropic medium whose stiffness is the mean over all orientations (Dziewonski & Anderson 1981):
///
///     15 rho vp² = 8 A + 3 C + 4 F + 8 L,     15 rho vs² = A + C - 2 F + 5 N + 6 L
inline Material voigt_average(const Material& m) {
  const double a = m.vph * m.vph, c = m.vpv * m.vpv, l = m.vsv * m.vsv, n = m.vsh * m.vsh, f = m.eta * (a - 2 * l);
  const double vp = std::sqrt((8 * a + 3 * c + 4 * f + 8 * l) / 15);
  const double vs = l == 0 ? 0 : std::sqrt((a + c - 2 * f + 5 * n + 6 * l) / 15);
  return {m.density, vp, vp, vs, vs, 1, m.q_mu};
}

/// The most general stiffness that occurs in a range of radii.
enum class Symmetry { isotropic, radial, general };

/// Stiffness [GPa] in Voigt's notation, in the order 11, 12, ... 16, 22, ... 66, on the axes south, east and up.
using Stiffness = std::array<double, 21>;

}  // namespace lehmann
