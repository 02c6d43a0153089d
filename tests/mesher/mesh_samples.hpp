/// Real planets, and meshes of any form on them.
#pragma once

#include <cmath>
#include <ostream>
#include <random>
#include <vector>

#include "earth/model_fixtures.hpp"
#include "earth/topography.hpp"
#include "mesher/mesh_spec.hpp"

namespace lehmann {

/// From 6 to 78 km thick within a few degrees, with up to 10 km of soft sediment.
inline CrustProfile made_up_crust(const MapPoint& site) {
  const auto wave = [&](Vec3 wavenumber) { return static_cast<float>(1 + std::sin(dot(wavenumber, site.up))) / 2; };
  const float sediment = 5 * wave({40, -25, 60}), rock = 2 + 20.7F * wave({-35, 50, 20});
  return {{{sediment, 2.1F, 2.5F, 1.1F},
           {sediment, 2.4F, 4, 2.1F},
           {},
           {rock, 2.7F, 6, 3.5F},
           {rock, 2.9F, 6.6F, 3.7F},
           {rock, 3.1F, 7.2F, 4}}};
}

inline Crust real_crust() {
  const std::filesystem::path folder = published_models() / "crust2.0";
  if (!std::filesystem::exists(folder)) return {made_up_crust};
  return read_crust2(folder / "CNtype2.txt", folder / "CNtype2_key_modif.txt");
}

/// ETOPO20 with its seas, on the hydrostatic ellipsoid.
inline Figure real_figure() {
  return {.topography = std::make_shared<Topography>(etopo20()),
          .water = std::make_shared<Topography>(water_above(etopo20())),
          .ellipticity = Ellipticity(prem(), 2 * pi / 86400),
          .flattening = 1 / 299.8};
}

/// PREM with the real figure, under CRUST2.0 if its files are at hand and else under a made-up crust that is
/// rougher still.
inline const EarthModel& real_earth() {
  static const EarthModel earth(prem().without_crust(RadialModel::Continuation::constant), {{}, real_crust()},
                                real_figure());
  return earth;
}

/// A uniform mantle on a uniform core, which is fluid if `core_vs` is 0.
inline RadialModel two_shell_planet(double radius, double core_radius, double core_vs) {
  return {"two shells",
          {{0, core_radius, [=](double) { return Material{6, 5.5, 5.5, core_vs, core_vs}; }},
           {core_radius, radius, [](double) { return Material{3.5, 8, 8, 4.4, 4.4}; }}}};
}

/// Takes the centre of chunk 1 to a latitude and longitude, and turns it by an azimuth; all in degrees.
inline Mat3 chunk_rotation(double latitude, double longitude, double azimuth) {
  return transposed(south_east_up(latitude * degree, longitude * degree)) * south_east_up(pi / 2, azimuth * degree);
}

/// The same meshes on every machine: 1, 2, 3 and 6 chunks in turn, at any place and with any NEX from 16 to
/// `largest_nex`. A lone chunk has any widths and two values of NEX, and every other regional mesh is cut off.
inline std::vector<MeshSpec> random_specs(int count, int largest_nex, unsigned seed) {
  // The standard fixes the generator's numbers, but not what its distributions make of them.
  std::mt19937 generator(seed);
  const auto between = [&](double low, double high) {
    return std::lerp(low, high, static_cast<double>(generator()) / 0x1p32);
  };
  const auto any_nex = [&] { return static_cast<int>(between(16, largest_nex + 1)); };
  std::vector<MeshSpec> specs(count);
  for (int i = 0; i < count; ++i) {
    MeshSpec& spec = specs[i];
    spec.chunks = std::array{1, 2, 1, 3, 1, 6}[i % 6];
    const std::array angles{between(-90, 90), between(-180, 180), between(0, 360)};
    spec.rotation = chunk_rotation(angles[0], angles[1], angles[2]);
    spec.nex_xi = spec.nex_eta = any_nex();
    if (spec.chunks == 1) {
      spec.nex_eta = any_nex();
      spec.width_xi = between(15, 90) * degree;
      spec.width_eta = between(15, 90) * degree;
    }
    if (spec.chunks < 6 && generator() % 2 == 0) spec.cutoff_depth = 24.4 * std::pow(200, between(0, 1));
  }
  return specs;
}

inline std::ostream& operator<<(std::ostream& stream, const MeshSpec& spec) {
  return stream << spec.chunks << " chunks of " << spec.width_xi / degree << " by " << spec.width_eta / degree
                << " degrees, NEX " << spec.nex_xi << " by " << spec.nex_eta << ", cut off at " << spec.cutoff_depth;
}

}  // namespace lehmann
