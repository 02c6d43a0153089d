/// What an Earth model says of one point.
#pragma once

#include <array>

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

/// Stiffness [GPa] in Voigt's notation, in the order 11, 12, ... 16, 22, ... 66, on the axes south, east and up.
using Stiffness = std::array<double, 21>;

}  // namespace lehmann
