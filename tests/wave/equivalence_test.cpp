/// Two ways to set up the same problem give the same seismograms.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>

#include "earth/grid_model.hpp"
#include "earth/model_fixtures.hpp"
#include "earth/radial_table.hpp"
#include "wave/experiment.hpp"

namespace lehmann {
namespace {

/// An earthquake seen from three places up to 8° away. The record ends before a P wave can return from 30° away or
/// from the core.
std::vector<double> near_field(const MeshSpec& spec, Vec3 epicentre, const Physics& physics) {
  Experiment planet(EarthModel(toy_earth()), spec, physics);
  const auto beside = [&](Vec3 offset, double depth) { return Receiver{{normalized(epicentre + offset), depth}}; };
  return joined(planet.record({{{epicentre, 300}, oblique_moment, {}, smooth_step(50)}},
                              {beside({0.1, 0.05, 0}, 0), beside({-0.08, 0.1, 0.03}, 0), beside({0, -0.1, -0.1}, 200)},
                              {-100, 5, 85}));
}

struct RegionalForm {
  int chunks;
  Vec3 epicentre;  ///< As far as can be from the cut faces.
  double cutoff_depth = 0;
  bool sponge = false;
};

/// Names the test.
std::ostream& operator<<(std::ostream& stream, const RegionalForm& form) {
  return stream << form.chunks << (form.cutoff_depth > 0 ? "_cut_off" : form.sponge ? "_with_sponge" : "_absorbing");
}

class RegionalMesh : public testing::TestWithParam<RegionalForm> {};

TEST_P(RegionalMesh, EqualsTheGlobeUntilTheFirstEcho) {
  const auto& [chunks, direction, cutoff_depth, sponge] = GetParam();
  MeshSpec spec = globe(16);
  spec.rotation = transposed(south_east_up(0.7, -2));
  const Vec3 epicentre = spec.rotation * normalized(direction);
  Physics physics{.shortest_period = 200, .attenuation = Attenuation::full, .gravity = true, .rotation_rate = 6e-4};
  const std::vector<double> expected = near_field(spec, epicentre, physics);
  spec.chunks = chunks;
  spec.cutoff_depth = cutoff_depth;
  physics.absorbing = !sponge;
  if (sponge) physics.sponge = {epicentre, 30 * degree};
  // The meshes differ only far below, and their steps a little.
  EXPECT_LT(misfit(near_field(spec, epicentre, physics), expected), 2e-4);
}

INSTANTIATE_TEST_SUITE_P(EachForm, RegionalMesh,
                         testing::Values(RegionalForm{1, {0, 0, 1}}, RegionalForm{2, {0.01, -1, 1.05}},
                                         RegionalForm{3, {-1, -1.1, 1.05}},
                                         RegionalForm{1, {0, 0, 1}, toy_radius - toy_core_radius},
                                         RegionalForm{1, {0, 0, 1}, 0, true}));

TEST(Sponge, LowersQToThirty) {
  // The circle that it spares is at the antipode, so it covers the whole chunk.
  const auto shaking = [](double q, const std::optional<Sponge>& sponge) {
    Experiment planet(EarthModel(homogeneous_sphere(isotropic(4, 10, 5.5, q))),
                      {.chunks = 1, .nex_xi = 6, .nex_eta = 6},
                      {.shortest_period = 600, .attenuation = Attenuation::full, .sponge = sponge});
    return joined(planet.record({{site_at(80, 0, 500), oblique_moment, {}, gaussian_pulse(400)}},
                                {{site_at(60, 100, 0)}}, {0, 20, 200}));
  };
  EXPECT_LT(misfit(shaking(500, Sponge{{0, 0, -1}, 20 * degree}), shaking(30, {})), 2e-5);
}

std::vector<double> global_shaking(const EarthModel& earth) {
  Experiment planet(earth, globe(6), {.shortest_period = 600, .attenuation = Attenuation::full, .gravity = true});
  return joined(planet.record({{site_at(20, 30, 500), oblique_moment, {}, smooth_step(400)}},
                              {{site_at(-10, 70, 0)}, {site_at(-25, -140, 0)}}, {0, 20, 150}));
}

TEST(ModelFromAFile, RadialTableEqualsTheModelThatItLists) {
  const RadialModel built_in = toy_earth();
  std::string table;
  for (auto shell = built_in.shells().rbegin(); shell != built_in.shells().rend(); ++shell) {
    // So many rows follow the fluid's curves to a part in a million.
    constexpr int intervals = 500;
    for (int row = 0; row <= intervals; ++row) {
      const double radius = std::lerp(shell->top, shell->bottom, 1.0 * row / intervals);
      const Material m = shell->at(radius);
      table += fmt::format("{} {} {} {} 1000 {}\n", toy_radius - radius, m.vpv, m.vsv, m.density, m.q_mu);
    }
  }
  ModelFolder folder;
  ModelText text(folder.write("toy.nd", table));
  EXPECT_LT(
      misfit(global_shaking(EarthModel(read_radial_table(text, "toy").model)), global_shaking(EarthModel(built_in))),
      2e-5);
}

#ifdef LEHMANN_HAVE_NETCDF
TEST(ModelFromAFile, NetcdfGridEqualsTheModelThatItSamples) {
  // Linear in latitude and depth, so that the grid's interpolation is exact.
  const auto change = [](double latitude, double depth) { return 0.05 * latitude / 90 - 0.03 * depth / 2600; };
  const RadialModel reference = toy_earth();
  const RadialRange mantle{toy_core_radius, toy_radius};
  ModelFolder folder;
  const auto path = folder.write("model.nc");
  write_netcdf(
      path, {{"depth", "km", {0, 1000, 2600}}, {"latitude", "", steps(-90, 30, 7)}, {"longitude", "", steps(0, 60, 6)}},
      {{"dvs", "%", [&](TestNode& node) { return 100 * change(node["latitude"], node["depth"]); }},
       {"dvp", "%", [](TestNode&) { return 1; }},
       {"drho", "%", [](TestNode&) { return -2; }}});
  const Overlay built_in{.range = mantle, .apply = [&](const MapPoint& site, double radius, Material& material) {
                           const double shear = change(site.latitude / degree, toy_radius - radius);
                           perturb(material, -0.02, 0.01, 0.01, shear, shear);
                         }};
  const Overlay from_file = read_grid_model(path, reference, {.mantle = mantle}).overlay;
  const std::vector<double> expected = global_shaking(EarthModel(reference, {{built_in}}));
  EXPECT_LT(misfit(global_shaking(EarthModel(reference, {{from_file}})), expected), 2e-5);
  EXPECT_GT(misfit(global_shaking(EarthModel(reference)), expected), 0.01);
}
#endif

/// Two layers of crust, 20 and 30 km thick.
RadialModel crusty_sphere() {
  return {"crusty sphere",
          {uniform_shell(0, toy_radius - 50, isotropic(3.4, 8.1, 4.5)),
           uniform_shell(toy_radius - 50, toy_radius - 20, isotropic(2.9, 6.8, 3.9)),
           uniform_shell(toy_radius - 20, toy_radius, isotropic(2.6, 5.8, 3.2))}};
}

TEST(AveragedCrust, ShakesLikeResolvedLayersForASourceAtAnyDepth) {
  const RadialModel layered = crusty_sphere();
  const Physics physics{.shortest_period = 50, .absorbing = true};
  const MeshSpec spec = block(1200, 300, 13);
  Experiment resolved(EarthModel(layered), spec, physics);
  Experiment averaged(
      EarthModel(layered.without_crust(RadialModel::Continuation::constant), {{}, uniform_crust(layered)}), spec,
      physics);
  ASSERT_FALSE(resolved.mesh.lattice.layers()[1].averaged);
  ASSERT_TRUE(averaged.mesh.lattice.layers()[1].averaged);
  for (const double depth : {15, 25, 45, 55}) {
    const std::vector<Source> sources{{site_at(88, 20, depth), oblique_moment, {}, smooth_step(25)}};
    const std::vector<Receiver> receivers{{site_at(87, 170, 0)}, {site_at(87, -100, 0)}};
    const TimeGrid grid{-40, 2, 120};
    EXPECT_LT(
        misfit(joined(averaged.record(sources, receivers, grid)), joined(resolved.record(sources, receivers, grid))),
        0.01)
        << depth << " km deep";
  }
}

}  // namespace
}  // namespace lehmann
