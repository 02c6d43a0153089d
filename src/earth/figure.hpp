/// What takes a planet's surfaces away from spheres, and the water that lies on it.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>

#include "earth/ellipticity.hpp"
#include "earth/overlay.hpp"

namespace lehmann {

class Topography;

/// The relief of two discontinuities in the mantle.
struct InnerRelief {
  /// Ascending: where the displacement starts, the two discontinuities, and where it ends. It is linear in between.
  std::array<double, 4> radii{};
  /// How far [km] the deeper and the shallower one lie above their radii. Empty without relief.
  std::function<std::array<double, 2>(const MapPoint&)> rise;
};

/// The surface's rise fades linearly down to this fraction of the radius: to 220 km in the Earth.
inline constexpr double topography_reach = 220 / earth_radius;

struct Figure {
  std::shared_ptr<const Topography> topography;
  std::shared_ptr<const Topography> water;  ///< The ocean's depth as a map,
  double uniform_water = 0;                 ///< or else as one value [km].
  InnerRelief inner_relief;
  std::optional<Ellipticity> ellipticity;
  double flattening = 0;  ///< Of the ellipsoid on which latitudes are geographic.
};

}  // namespace lehmann
