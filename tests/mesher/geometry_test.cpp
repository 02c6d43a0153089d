/// The mesh fills its planet once, without folds, and carries its material.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "mesher/averaging.hpp"
#include "mesher/mesh_samples.hpp"
#include "mesher/quadrature.hpp"

namespace lehmann {
namespace {

struct Survey {
  double volume = 0, fluid_volume = 0, mass = 0, polar_inertia = 0;
  /// The least Jacobian at any point, over the product of the lengths of its tangents: 1 for a brick.
  double least_squareness = 1;
  /// The largest distance [km] between the places that two elements give one point.
  double widest_gap = 0;
  int unstable_points = 0;  ///< Whose stiffness is not positive.
};

bool is_stable(const PointModel& m, bool fluid) {
  if (fluid) return m.density > 0 && m.c > 0 && m.l == 0 && m.n == 0;
  return m.density > 0 && m.c > 0 && m.l > 0 && m.n > 0 && (m.a - m.n) * m.c > m.f * m.f && m.loss >= 0;
}

Survey survey(const Mesh& mesh, const EarthModel& earth) {
  const MeshModel model = sample_model(mesh, earth);
  const std::vector<Vec3> positions = point_positions(mesh, model);
  Survey sum;
  for (std::size_t e = 0; e < mesh.size(); ++e) {
    const bool fluid = mesh.layer_of(e).fluid;
    const std::span<const PointModel> media = model.points(mesh, e);
    for_each_point(mesh, model.shapes[e], e, [&](const QuadraturePoint& point) {
      const auto& [x, tangents] = point.frame;
      const double mass = point.volume * media[point.local].density;
      sum.volume += point.volume;
      sum.fluid_volume += fluid ? point.volume : 0;
      sum.mass += mass;
      sum.polar_inertia += mass * (x.x * x.x + x.y * x.y);
      sum.least_squareness = std::min(
          sum.least_squareness, determinant(tangents) / (norm(tangents[0]) * norm(tangents[1]) * norm(tangents[2])));
      sum.widest_gap = std::max(sum.widest_gap, norm(x - positions[point.number]));
      sum.unstable_points += is_stable(media[point.local], fluid) ? 0 : 1;
    });
  }
  return sum;
}

double ball_volume(double radius) { return 4 * pi / 3 * std::pow(radius, 3); }

/// A quadratic arc that spans an angle a misses the radius by a⁴ / 960 on average. A surface has two directions, and a
/// volume is the cube of a radius.
double volume_tolerance(const Mesh& mesh, const std::array<int, 3>& stride) {
  const Layering& layering = mesh.lattice.layering();
  double angle = 0;
  for (int axis = 0; axis < 2; ++axis)
    angle = std::max(angle, layering.angles[axis] * stride[axis] / layering.cells[axis]);
  return std::pow(angle, 4) / 160;
}

TEST(PremMesh, HasTheEarthsVolumeMassAndInertia) {
  const EarthModel earth(prem());
  const Mesh mesh({.nex_xi = 32, .nex_eta = 32}, earth);
  const Survey found = survey(mesh, earth);
  const double deep_tolerance = volume_tolerance(mesh, mesh.lattice.layering().column);
  EXPECT_NEAR(found.volume / ball_volume(earth_radius), 1, volume_tolerance(mesh, {1, 1, 1}));
  EXPECT_NEAR(found.fluid_volume / (ball_volume(3480) - ball_volume(1221.5)), 1, deep_tolerance);
  // The model's own integral of its density, by way of  g = G M / R².
  const double mass = earth.reference().gravity(earth_radius) * earth_radius * earth_radius / gravitational_constant;
  EXPECT_NEAR(found.mass / mass, 1, deep_tolerance);
  // Dziewonski & Anderson (1981) give 5.974e24 kg and 0.3308 M R². Rock in place of 3 km of water adds to both.
  const double rock = (2.6 - sea_water_density) * (ball_volume(earth_radius) - ball_volume(earth_radius - 3));
  EXPECT_NEAR(found.mass - rock, 5.974e12, 0.001e12);
  EXPECT_NEAR((found.polar_inertia / (earth_radius * earth_radius) - 2 * rock / 3) / (found.mass - rock), 0.3308, 1e-4);
}

TEST(RegionalMeshes, FillTheirShareOfTheShell) {
  const EarthModel earth(prem());
  for (const MeshSpec& spec : random_specs(12, 22, 1)) {
    const Mesh mesh(spec, earth);
    // The solid angle of a rectangular pyramid.
    const double solid_angle = 4 * std::asin(std::sin(spec.width_xi / 2) * std::sin(spec.width_eta / 2)) * spec.chunks;
    const double bottom = spec.cutoff_depth > 0 ? earth_radius - spec.cutoff_depth : spec.chunks < 6 ? 1221.5 : 0;
    const double volume = solid_angle / (4 * pi) * (ball_volume(earth_radius) - ball_volume(bottom));
    EXPECT_NEAR(survey(mesh, earth).volume / volume, 1, volume_tolerance(mesh, mesh.lattice.layering().column)) << spec;
  }
}

Survey expect_sound(const MeshSpec& spec, const EarthModel& earth) {
  SCOPED_TRACE(testing::Message() << spec);
  const Survey found = survey(Mesh(spec, earth), earth);
  // Not merely positive: no corner comes within 3° of being flat.
  EXPECT_GT(found.least_squareness, 0.05);
  EXPECT_LT(found.widest_gap, 1e-8);
  EXPECT_EQ(found.unstable_points, 0);
  return found;
}

TEST(RealEarthMesh, IsSoundInAnyForm) {
  for (const MeshSpec& spec : random_specs(12, 24, 2)) expect_sound(spec, real_earth());
}

TEST(LongRealEarthMesh, IsSoundInAnyForm) {
  for (const MeshSpec& spec : random_specs(36, 80, 3)) expect_sound(spec, real_earth());
}

TEST(RealEarthMesh, IsSoundOnACoarseGlobe) {
  for (const int nex : {16, 17, 32}) expect_sound({.nex_xi = nex, .nex_eta = nex}, real_earth());
}

TEST(RealEarthMesh, IsSoundInLaplandAndTheHimalayaAtTheSpacingOfNex1280) {
  for (const auto& [latitude, longitude] : {std::pair(69, 25), {28, 86}}) {
    expect_sound({1, 2.25 * degree, 2.25 * degree, chunk_rotation(latitude, longitude, 20), 32, 32, 250}, real_earth());
  }
}

TEST(OtherPlanets, AreFilledToAFluidOrASolidCentre) {
  struct Planet {
    double radius, core_radius, core_vs;
  };
  // Like Mars, the Moon and Mercury, and a small body without any fluid.
  for (const auto& [radius, core_radius, core_vs] :
       {Planet{3390, 1830, 0}, {1737, 380, 0}, {2440, 2020, 0}, {263, 110, 3}}) {
    const EarthModel planet(two_shell_planet(radius, core_radius, core_vs));
    for (const int nex : {16, 27}) {
      const MeshSpec spec{.nex_xi = nex, .nex_eta = nex};
      const Mesh mesh(spec, planet);
      const Survey found = expect_sound(spec, planet);
      EXPECT_NEAR(found.volume / ball_volume(radius), 1, volume_tolerance(mesh, {1, 1, 1}));
      EXPECT_NEAR(found.fluid_volume / ball_volume(core_radius), core_vs == 0 ? 1 : 0,
                  volume_tolerance(mesh, mesh.lattice.layering().column));
      EXPECT_EQ(mesh.contacts.empty(), core_vs > 0);
    }
  }
}

TEST(BuiltInModels, GiveSoundMeshes) {
  for (RadialModel model :
       {prem({.anisotropic = false, .one_crust = true}), iasp91(), ak135f(), model_1066a(), stw105()}) {
    SCOPED_TRACE(model.name());
    expect_sound({.nex_xi = 16, .nex_eta = 16}, EarthModel(std::move(model)));
  }
}

/// The top 40 km of a planet as one layer, whose upper `share` is `cover` and the rest mantle.
class AveragedLayer : public testing::TestWithParam<int> {
 protected:
  static constexpr Material mantle{3.4, 8.1, 8.1, 4.5, 4.5, 1, 100};

  [[nodiscard]] LevelModels average(const Material& cover, double share) const {
    const double interface = earth_radius - 40 * share;
    const EarthModel earth(
        {"covered",
         {{0, interface, [](double) { return mantle; }}, {interface, earth_radius, [=](double) { return cover; }}}});
    return average_medium(*earth.column(), earth.reference(),
                          {.bottom = earth_radius - 40, .top = earth_radius, .shell = 1, .radial_degree = GetParam()});
  }
  const GllBasis& basis = gll_basis(GetParam());
};

TEST_P(AveragedLayer, HasBackusMeansAndTheirMoments) {
  // Backus (1962), J. Geophys. Res. 67, 4427-4440.
  const auto means = [](const PointModel& m) {
    return std::array<double, 6>{m.density, 1 / m.c, 1 / m.l, m.f / m.c, m.n, m.a - m.f * m.f / m.c};
  };
  constexpr Material crust{2.9, 6.8, 6.8, 3.9, 3.9, 1, 600};
  constexpr double share = 0.37, interface = 1 - 2 * share;
  const LevelModels levels = average(crust, share);
  for (int power = 0; power <= GetParam(); ++power) {
    const auto integral = [power](double to) { return std::pow(to, power + 1) / (power + 1); };
    for (int f = 0; f < 6; ++f) {
      const double below = means(point_model(mantle))[f], above = means(point_model(crust))[f];
      double sum = 0;
      for (int k = 0; k < basis.size; ++k)
        sum += basis.weights[k] * std::pow(basis.points[k], power) * means(levels[k])[f];
      EXPECT_NEAR(sum, below * (integral(interface) - integral(-1)) + above * (integral(1) - integral(interface)),
                  1e-6 * below);
    }
  }
}

TEST_P(AveragedLayer, StaysStableAndKeepsItsMassUnderSoftSediment) {
  constexpr Material mud{1.8, 1.7, 1.7, 0.3, 0.3, 1, 20};
  for (int percent = 1; percent < 100; percent += 7) {
    const double share = percent / 100.0;
    const LevelModels levels = average(mud, share);
    double density = 0;
    for (int k = 0; k < basis.size; ++k) {
      EXPECT_TRUE(is_stable(levels[k], false)) << percent << "% of mud, level " << k;
      density += basis.weights[k] / 2 * levels[k].density;
    }
    EXPECT_NEAR(density, std::lerp(mantle.density, mud.density, share), 1e-6);
  }
}

INSTANTIATE_TEST_SUITE_P(EachDegree, AveragedLayer, testing::Values(2, 3, 4));

}  // namespace
}  // namespace lehmann
