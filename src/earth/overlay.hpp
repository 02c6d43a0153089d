/// What a 3-D model does to the radial model beneath it.
#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <vector>

#include "base/vector.hpp"
#include "earth/material.hpp"

namespace lehmann {

/// A place on the surface. Mantle models go by its geocentric latitude, maps of crust and relief by the geographic.
struct MapPoint {
  /// The direction `up` on a planet whose surface has this flattening.
  static MapPoint toward(Vec3 up, double flattening) { return {up, latitude_of(up), longitude_of(up), flattening}; }

  [[nodiscard]] double geographic_latitude() const {
    return flattening == 0 ? latitude : latitude_of({up.x, up.y, up.z / ((1 - flattening) * (1 - flattening))});
  }

  Vec3 up;
  double latitude = 0, longitude = 0, flattening = 0;
};

/// A range of radii [km].
struct RadialRange {
  double bottom = 0, top = 0;

  [[nodiscard]] bool holds(double radius) const { return bottom <= radius && radius <= top; }
  [[nodiscard]] bool overlaps(double other_bottom, double other_top) const {
    return bottom < other_top && other_bottom < top;
  }
};

/// A change to the solid shells within a range of radii. Its functions are called from many threads, and never with a
/// radius that lies exactly on a discontinuity of the radial model. Each may be empty.
struct Overlay {
  enum class Anisotropy { kept, removed, radial, general };

  RadialRange range;
  Anisotropy anisotropy = Anisotropy::kept;
  std::function<void(const MapPoint&, double radius, Material&)> apply;
  std::function<Stiffness(const MapPoint&, double radius)> extra_stiffness;

  bool covers_crust = false;  ///< It acts after a 3-D crust is laid, not before.
  /// Within the depths of a 3-D crust, appends the radii, in any order, that split a column into smooth pieces.
  std::function<void(const MapPoint&, std::vector<double>&)> add_interfaces;
};

/// Replaces anisotropic material by its Voigt average.
inline Overlay voigt_averaged(RadialRange range) {
  return {range, Overlay::Anisotropy::removed, [](const MapPoint&, double, Material& m) { m = voigt_average(m); }};
}

/// Gives waves in all directions the speeds of vertical ones.
inline Overlay vertical_speeds_only(RadialRange range) {
  return {range, Overlay::Anisotropy::removed,
          [](const MapPoint&, double, Material& m) { m = {m.density, m.vpv, m.vpv, m.vsv, m.vsv, 1, m.q_mu}; }};
}

/// Multiplies density and speeds by one plus these fractions.
inline void perturb(Material& m, double density, double vpv, double vph, double vsv, double vsh) {
  m.density *= 1 + density;
  m.vpv *= 1 + vpv;
  m.vph *= 1 + vph;
  m.vsv *= 1 + vsv;
  m.vsh *= 1 + vsh;
}

}  // namespace lehmann
