/// Dynamic topography and the geoid of a flow in the whole shell.
///
/// With the loads s and b that the relief of the top and bottom stands for, and the buoyancy f, the potential of degree
/// l at the top and the bottom is proportional to
///
///     (2l + 1) N_t = s r_t + b r_b (r_b/r_t)^(l+1) - integral of f r (r/r_t)^(l+1) dr
///     (2l + 1) N_b = s r_t (r_b/r_t)^l + b r_b - integral of f r (r_b/r)^l dr
///
/// With self-gravitation each boundary rises further by its own potential over g, which leaves the flow as it is.
/// Richards & Hager (1984), J. Geophys. Res. 89, 5987-6002; Zhong et al. (2008), Geochem. Geophys. Geosyst. 9, Q10017.
#pragma once

#include "flow/stokes.hpp"

namespace lehmann::flow {

/// A function on the sphere, as the factors of p_lm cos(m phi) and p_lm sin(m phi), each of which has a unit integral
/// of its square; p_lm has the sign (-1)^m.
struct Harmonics {
  int most_degree = 0;
  std::vector<std::array<double, 2>> terms;  ///< By `legendre_index`.

  /// The value of each such function at a direction.
  static Harmonics basis_at(int most_degree, Vec3 direction);
  [[nodiscard]] double at(Vec3 direction) const;
};

/// Heights in metres. The geoid has no degrees 0 and 1, which the planet's mass and its centre fix.
struct Geoid {
  Harmonics total, from_top, from_interior;  ///< At the top. The rest of the total comes from the bottom's relief.
  Harmonics at_bottom;
  Harmonics top_relief, bottom_relief;
};

/// The height [m] of the bottom (0) or top (1) for each unit of the radial stress on it.
double relief_per_stress(const Scales& scales, int side);

/// Every rank takes part, and gets the result.
Geoid find_geoid(const ShellMesh& mesh, Stokes& stokes, const Scales& scales, int most_degree, bool self_gravitates);

}  // namespace lehmann::flow
