/// Solutions that owe nothing to spectral elements.
#pragma once

#include <functional>

#include "base/vector.hpp"
#include "earth/radial_model.hpp"

namespace lehmann {

/// k R of a homogeneous sphere's fundamental toroidal mode of degree l > 1, where its surface is free of traction:
///
///     (l - 1) j_l(k R) = k R j_(l+1)(k R)
///
/// Dahlen & Tromp (1998), Theoretical Global Seismology, 8.7.
double toroidal_wavenumber(int l);

struct SpheroidalProblem {
  int l = 2;
  bool gravity = false;  ///< In the Cowling approximation.
  double water = 0;      ///< The depth [km] of an ocean that loads the surface.
};

/// The first angular frequency above `lowest` of a spheroidal mode of an isotropic planet, from
/// the radial equations of Alterman, Jarosch & Pekeris (1959), Proc. R. Soc. Lond. A 252, 80-95.
double spheroidal_frequency(const RadialModel& model, const SpheroidalProblem& problem, double lowest);

/// The displacement [m] at `offset` [km] from a force [N] in a whole space. Stokes's solution: Aki & Richards (2002),
/// Quantitative Seismology, equation 4.23.
Vec3 whole_space_force(const Material& medium, Vec3 force, const std::function<double(double)>& history, Vec3 offset,
                       double time);
/// The same for a moment tensor [N m], as three couples of forces.
Vec3 whole_space_moment(const Material& medium, const Mat3& moment, const std::function<double(double)>& history,
                        Vec3 offset, double time);

/// By Simpson's rule.
double integrate(double from, double to, const std::function<double(double)>& function);

}  // namespace lehmann
