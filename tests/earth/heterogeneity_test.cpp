#include <gmock/gmock.h>

#include <cmath>

#include "base/harmonics.hpp"
#include "earth/mantle_models.hpp"
#include "earth/model_fixtures.hpp"
#include "earth/sphere_grid.hpp"

namespace lehmann {
namespace {

constexpr RadialRange prem_mantle{3480, 6346.6};

/// Cells of 2°: `north` in the northern hemisphere and `south` in the other.
EarthModel two_crusts(const CrustProfile& north, const CrustProfile& south) {
  std::vector<CrustProfile> cells(std::size_t{45} * 180, north);
  cells.resize(2 * cells.size(), south);
  return EarthModel(prem().without_crust(RadialModel::Continuation::extrapolated),
                    {.crust = smoothed_crust(90, cells)});
}

CrustProfile sediment_on_rock(CrustLayer sediment, float rock_thickness) {
  return {sediment, {}, {}, {rock_thickness, 2.75, 6, 3.5}};
}

TEST(SphereGrid, HoldsAHarmonicOfItsHighestDegreeToOnePerCent) {
  constexpr int l = 40;
  for (const int m : {1, 23, 40}) {
    HarmonicSums sums(l, 1);
    sums.coefficient(HarmonicSums::sine_term(l, m), 0) = 1;
    const SphereGrid grid = sums.tabulate();
    double largest = 0, error = 0;
    for (const double latitude : steps(-pi / 2, pi / 201, 202)) {
      const double legendre = normalized_legendre(l, latitude)[legendre_index(l, m)];
      largest = std::max(largest, std::abs(legendre));
      for (const double longitude : steps(-pi, 2 * pi / 31, 32)) {
        error = std::max(error, std::abs(grid.at<1>(latitude, longitude, 0)[0] - legendre * std::sin(m * longitude)));
      }
    }
    EXPECT_LT(error, 0.01 * largest) << "order " << m;
  }
}

TEST(Ritsema, ADegreeZeroTermChangesTheMantleUpToItsBoundariesAndNothingElse) {
  ModelFolder folder;
  std::string file;
  for (int knot = 0; knot < 21; ++knot) file += std::to_string(0.02 * std::sqrt(4 * pi)) + "\n0 0 0\n";
  const EarthModel earth(prem(), {{read_ritsema_scaled(folder.write("s.dat", file), 1, 0.5, prem_mantle)}});
  const auto column = earth.column();
  column->move_to(toward(10, 20));
  for (int s = 0; s < std::ssize(earth.reference().shells()); ++s) {
    const Shell& shell = earth.reference().shells()[s];
    const double change = prem_mantle.overlaps(shell.bottom, shell.top) ? 0.02 : 0;
    EXPECT_EQ(earth.varies_laterally(s), change > 0);
    for (const double r : {shell.bottom, shell.top}) {
      Material expected = shell.at(r);
      perturb(expected, change / 2, change / 2, change / 2, change, change);
      expect_same_material(column->material(r, s), expected, 1e-6);
    }
  }
  EXPECT_THAT(model_error([&] { read_ritsema_scaled(folder.path() / "s.dat", 2, 0.5, prem_mantle); }),
              testing::HasSubstr("s.dat:42: error: the file ends"));
}

TEST(Crust, HangsFromTheSurfaceAndMeetsItsNeighbourHalfway) {
  const EarthModel earth = two_crusts(sediment_on_rock({3, 2, 2.5, 1}, 37), sediment_on_rock({3, 2, 3.5, 2}, 7));
  const auto column = earth.column();
  column->move_to(toward(90, 0));
  EXPECT_THAT(column->interfaces(), testing::Pointwise(testing::DoubleNear(1e-4), {6331.0, 6368.0}));
  column->move_to(toward(0, 180));
  EXPECT_THAT(column->interfaces(), testing::Pointwise(testing::DoubleNear(1e-4), {6346.0, 6368.0}));
  expect_same_material(material_at(earth, 0, 100, 0), {2, 3, 3, 1.5, 1.5, 1, 600}, 1e-6);
  expect_same_material(material_at(earth, -1.1, 100, 10.1), earth.reference().at(6360.9), 1e-12);
}

TEST(Crust, AnAbsentLayerThinsItsNeighboursWithoutSlowingThem) {
  const EarthModel earth =
      two_crusts(sediment_on_rock({4, 2, 2.5, 1}, 30), {{{}, {4, 2.2, 4, 2}, {}, {30, 2.75, 6, 3.5}}});
  EXPECT_NEAR(material_at(earth, 0, 100, 1.9).vsv, 1, 1e-6);
  EXPECT_NEAR(material_at(earth, 0, 100, 2.1).vsv, 2, 1e-6);
}

TEST(Crust, ThinSedimentsCountAsRock) {
  const EarthModel earth = two_crusts(sediment_on_rock({1.9, 2, 2.5, 1}, 30), sediment_on_rock({2, 2, 2.5, 1}, 30));
  EXPECT_NEAR(material_at(earth, 40, 0, 1).vsv, 3.5, 1e-6);
  EXPECT_NEAR(material_at(earth, -40, 0, 1).vsv, 1, 1e-6);
}

TEST(Symmetry, FollowsTheOverlaysInTheirOrder) {
  const Overlay layering{prem_mantle, Overlay::Anisotropy::radial,
                         [](const MapPoint&, double, Material& m) { m.vsh *= 1.01; }};
  const EarthModel earth(prem(), {{layering, vertical_speeds_only({3480, 5701})}});
  EXPECT_EQ(earth.symmetry(0, 5701), Symmetry::isotropic);
  EXPECT_EQ(earth.symmetry(5701, 5971), Symmetry::radial);
  EXPECT_EQ(earth.symmetry(6346.6, 6371), Symmetry::isotropic);
  EXPECT_TRUE(is_isotropic(material_at(earth, 0, 0, 670)));
  EXPECT_FALSE(is_isotropic(material_at(earth, 0, 0, 669)));
}

TEST(InnerCore, IsFasterAlongTheAxisWhereverOneLooksFrom) {
  const EarthModel earth(prem(), {{ishii_inner_core(prem())}});
  EXPECT_EQ(earth.symmetry(0, 1221.5), Symmetry::general);
  EXPECT_EQ(earth.symmetry(1221.5, 3480), Symmetry::isotropic);
  const auto extra = [&](double latitude) {
    const auto column = earth.column();
    column->move_to(toward(latitude, 70));
    return column->extra_stiffness(600, 0);
  };
  constexpr int c11 = 0, c12 = 1, c13 = 2, c22 = 6, c23 = 7, c33 = 11, c44 = 15, c55 = 18, c66 = 20;
  const double a0 = 13.0885 * 11.2622 * 11.2622, c = 0.0349 * a0, l = 0.00988 * a0, f = -0.00881 * a0;
  const Stiffness pole = extra(90), equator = extra(0), between = extra(45);
  const auto near = testing::DoubleNear(1e-9);
  EXPECT_THAT((std::array{pole[c33], pole[c44], pole[c13], pole[c11], pole[c66]}),
              testing::Pointwise(near, {c, l, f, 0.0, 0.0}));
  EXPECT_THAT((std::array{equator[c11], equator[c55], equator[c12], equator[c22], equator[c23]}),
              testing::Pointwise(near, {c, l, f, 0.0, 0.0}));
  EXPECT_NEAR(between[c33], c / 4 + f / 2 + l, 1e-9);
  // Tilting the vertical toward the axis, which lies to the north, stiffens it: dC33/dlatitude = -4 C35.
  constexpr int c35 = 13;
  EXPECT_NEAR((extra(45.01)[c33] - extra(44.99)[c33]) / (0.02 * degree), -4 * between[c35], 1e-4);
}

TEST(PointProfiles, ChangeShearSpeedInsideTheirBoxOnly) {
  ModelFolder folder;
  std::string file = "lon lat depth dvs vs\n";
  for (const char* node :
       {"350 0 50 5", "350 9 50 1", "359 0 50 1", "359 9 50 1", "350 0 99 1", "350 9 99 1", "359 0 99 1", "359 9 99 1"})
    file += std::string(node) + " 4.4\n";
  const EarthModel earth(prem(), {{read_point_profiles(folder.write("model.txt", file), prem_mantle)}});
  Material expected = prem().at(6301);
  expect_same_material(material_at(earth, 4, 5, 70), expected, 1e-12);
  perturb(expected, 0, 0, 0, 0.05, 0.05);
  expect_same_material(material_at(earth, 4, -5, 70), expected, 1e-8);
}

}  // namespace
}  // namespace lehmann
