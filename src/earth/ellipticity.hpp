/// The hydrostatic figure of a rotating planet.
#pragma once

#include <vector>

#include "earth/radial_model.hpp"

namespace lehmann {

/// The ellipticity e(r) of level surfaces, from Clairaut's equation in Radau's approximation:
///
///     eta = (25/4) [1 - ∫ rho x⁴ dx / (r² ∫ rho x² dx)]² - 1,   integrals from 0 to r
///     e(R) = 5 Omega² R / (2 g(R) (eta(R) + 2)),                d ln e / d ln r = eta
///
/// Dahlen & Tromp (1998), Theoretical Global Seismology, 14.1.
class Ellipticity {
 public:
  /// `rotation_rate` in rad/s.
  Ellipticity(const RadialModel& model, double rotation_rate);

  /// Above the surface, the value at the surface.
  [[nodiscard]] double at(double radius) const;

 private:
  double step_;
  std::vector<double> table_;
};

}  // namespace lehmann
