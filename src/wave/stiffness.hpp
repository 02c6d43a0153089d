/// How attenuation changes a stiffness, and how a general one is turned into the planet's axes.
#pragma once

#include "mesher/mesh_model.hpp"

namespace lehmann {

/// Love's five moduli [GPa].
struct LoveModuli {
  double a, c, l, n, f;
};

/// Where A = 2 L, the ratio F / (A - 2 L) means nothing, and F changes as it does in an isotropic solid.
inline bool keeps_ratio(const PointModel& point) { return std::abs(point.a - 2 * point.l) > 0.05 * point.a; }

/// Multiplies L and N by `factor`. The bulk moduli C - 4 L / 3 and A - 4 N / 3 stay, and so does F / (A - 2 L).
inline LoveModuli scaled_in_shear(const PointModel& point, double factor) {
  const double l = factor * point.l, n = factor * point.n, a = point.a + 4 * (n - point.n) / 3;
  const double lambda = point.a - 2.0 * point.l, change = a - 2 * l - lambda;
  const double ratio = keeps_ratio(point) ? point.f / lambda : 1;
  return {a, point.c + 4 * (l - point.l) / 3, l, n, point.f + ratio * change};
}

/// The chain rule for `scaled_in_shear`: from derivatives by its result to those by the point's moduli and the factor.
std::pair<LoveModuli, double> before_scaling(const LoveModuli& derivatives, const PointModel& point, double factor);

/// Takes away an isotropic shear modulus, as the memory variables do.
inline LoveModuli relaxed_by(LoveModuli m, double shear) {
  return {m.a - 4 * shear / 3, m.c - 4 * shear / 3, m.l - shear, m.n - shear, m.f + 2 * shear / 3};
}

/// The 21 constants in the planet's Cartesian axes, at a position.
Stiffness cartesian_stiffness(const LoveModuli& moduli, const ExtraStiffness& extra, Vec3 position);
/// The reverse, for derivatives: from the symmetric matrix D in  delta chi = sum_IJ D_IJ delta C_IJ  on the Cartesian
/// axes to the derivative by each of the 21 local constants.
Stiffness local_derivatives(const Stiffness& cartesian, Vec3 position);

}  // namespace lehmann
