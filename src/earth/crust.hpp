/// A crust of uniform, isotropic layers that hang from the surface and vary from place to place.
#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <vector>

#include "earth/overlay.hpp"
#include "earth/radial_model.hpp"

namespace lehmann {

struct CrustLayer {
  float thickness = 0, density = 0, vp = 0, vs = 0;
};

/// From the top down: three layers of sediment, then the upper, middle and lower crust. Any may be absent.
using CrustProfile = std::array<CrustLayer, 6>;
inline constexpr int sediment_layers = 3;

/// No layer reaches below this depth [km].
inline constexpr double deepest_crust = 80;

struct Crust {
  std::function<CrustProfile(const MapPoint&)> profile;  ///< Empty where there is no 3-D crust.
  double q_mu = 0;                                       ///< 0 keeps the Q of what it replaces.
};

/// A crust from a map of square cells, in rows from the north pole southward, each from 180° W eastward. Sediments
/// under 2 km thick take the upper crust's values; then each layer is averaged over a cap of 1° radius, 2° around the
/// Andes. These are the rules of SPECFEM3D_GLOBE, on which models inverted with it depend.
Crust smoothed_crust(int rows, std::vector<CrustProfile> cells);

/// The top six shells above a radial model's Moho, the same everywhere.
Crust uniform_crust(const RadialModel& model);

/// CRUST2.0 (Bassin, Laske & Masters 2000), or another crust in its format: a map of type codes, and their key.
Crust read_crust2(const std::filesystem::path& map, const std::filesystem::path& key);

/// CRUST1.0 (Laske, Masters, Ma & Pasyanos 2013).
struct Crust1Files {
  std::filesystem::path boundaries, density, vp, vs;
};
Crust read_crust1(const Crust1Files& files);

}  // namespace lehmann
