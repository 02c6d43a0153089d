/// What the readers of CRUST2.0 and CRUST1.0 share.
#pragma once

#include "earth/crust.hpp"
#include "earth/model_text.hpp"

namespace lehmann {

inline constexpr Quantity crust_density{"density", 0, 5, "g/cm³"};
inline constexpr Quantity crust_vp{"vp", 0, 10, "km/s"};
inline constexpr Quantity crust_vs{"vs", 0, 6, "km/s"};

/// Whether every layer that is present is a solid.
inline bool is_solid(const CrustProfile& profile) {
  for (const CrustLayer& layer : profile) {
    const bool solid = layer.vs > 0 && layer.density > 0 && 3 * layer.vp * layer.vp > 4 * layer.vs * layer.vs;
    if (!solid && (layer.thickness > 0 || layer.vs > 0)) return false;
  }
  return true;
}
inline constexpr const char* solid_crust_rule = "in sediments and rock, density and vs above 0, and vs below 0.866 vp";

}  // namespace lehmann
