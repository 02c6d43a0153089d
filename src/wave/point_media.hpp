/// The coefficients of the equations at an element's points: the model, with what attenuation and gravity add to it.
#pragma once

#include <array>

#include "physics/attenuation.hpp"
#include "wave/element_sets.hpp"
#include "wave/stiffness.hpp"

namespace lehmann {

inline Float4 record_of(double x, double y = 0, double z = 0, double w = 0) {
  return {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z), static_cast<float>(w)};
}

struct SolidPoint {
  Vec3 position;      ///< Only its direction counts.
  LoveModuli moduli;  ///< With attenuation, those within the band (physics/attenuation.hpp).
  double defect;      ///< Twice the shear modulus that relaxes [GPa].
  double loss;        ///< 1 / Q, with the sponge.
  double weight;      ///< rho g / r, of the reference model at the undeformed radius; 0 without gravity.
  double attraction;  ///< 4 pi G rho², likewise.
};

/// In the order of `Mesh::points`. A lower degree leaves the last ones unset.
std::array<SolidPoint, 125> solid_points(const Discretization& problem, const AbsorptionBand& band, int element);

/// With rho0 the density that gravity acts on, a neutrally stratified fluid obeys
///
///     rho d²s/dt² = rho0 grad(kappa / rho0² div(rho0 s))
///
/// As in the solids, rho0 is the reference model's and rho the model's own. Without gravity rho0 is 1.
struct FluidPoint {
  double hydrostatic;  ///< rho0
  double mobility;     ///< rho0² / rho
  double mass;         ///< rho0² / kappa
};

/// Likewise.
std::array<FluidPoint, 125> fluid_points(const Discretization& problem, int element);

/// The rows of a point's material (physics/kernel_types.h); those past `MATERIAL_ROWS(medium)` are zero.
std::array<Float4, MATERIAL_ROWS(GENERAL)> material_rows(const Discretization& problem, int element, int index,
                                                         const SolidPoint& point, Medium medium);

}  // namespace lehmann
