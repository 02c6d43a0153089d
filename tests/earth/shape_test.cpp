#include <gmock/gmock.h>

#include <cmath>

#include "earth/model_fixtures.hpp"
#include "earth/topography.hpp"

namespace lehmann {
namespace {

constexpr double solar_rotation = 2 * pi / 86400;

double height_at(const Topography& map, double latitude, double longitude, double footprint_degrees = 0) {
  return map.mean(MapPoint::toward(toward(latitude, longitude), 0), footprint_degrees * degree);
}

/// Nodes at whole degrees.
HeightGrid one_degree_grid(int south, int rows, int west, int columns, const std::function<double(int, int)>& height) {
  HeightGrid grid{{GridAxis::regular(south * degree, degree, rows), GridAxis::regular(west * degree, degree, columns)}};
  for (int node = 0; node < rows * columns; ++node)
    grid.heights.push_back(static_cast<float>(height(south + node / columns, west + node % columns)));
  return grid;
}

TEST(Ellipticity, OfAUniformPlanetIsNewtons) {
  const RadialModel uniform("uniform", {{0, 5000, [](double) { return Material{4, 8, 8, 4, 4}; }}});
  const Ellipticity ellipticity(uniform, solar_rotation);
  const double expected = 1.25 * solar_rotation * solar_rotation * 5000 / uniform.gravity(5000);
  for (const double radius : {0.0, 2000.0, 5000.0}) EXPECT_NEAR(ellipticity.at(radius), expected, 1e-6 * expected);
}

TEST(Ellipticity, OfPremFallsWithDepth) {
  const Ellipticity ellipticity(prem(), solar_rotation);
  EXPECT_NEAR(1 / ellipticity.at(6371), 301.5, 0.1);
  EXPECT_NEAR(1 / ellipticity.at(3480), 394.7, 0.2);
  EXPECT_NEAR(1 / ellipticity.at(1221.5), 415.2, 0.2);
}

TEST(Shape, AnEllipsoidKeepsItsVolumeAndShiftsLatitudes) {
  const EarthModel earth(prem(), {}, {.ellipticity = Ellipticity(prem(), solar_rotation), .flattening = 1 / 299.8});
  const double polar = earth.deformed_radius(toward(90, 0), 6371, 0),
               equatorial = earth.deformed_radius(toward(0, 50), 6371, 0);
  EXPECT_NEAR((equatorial - polar) / 6371, 1 / 301.5, 1e-6);
  EXPECT_NEAR((2 * equatorial + polar) / 3, 6371, 1e-9);
  EXPECT_NEAR(earth.geocentric_latitude(45 * degree) / degree, 44.8086, 1e-4);
  EXPECT_NEAR(earth.geographic_latitude(earth.geocentric_latitude(-1.2)), -1.2, 1e-14);
  EXPECT_EQ(EarthModel(prem()).geocentric_latitude(0.8), 0.8);
}

TEST(Shape, TopographyFadesOutAt220KmAndNeverFolds) {
  const InnerRelief relief{{5600, 5721, 5961, 6151}, [](const MapPoint&) { return std::array{-30.0, 20.0}; }};
  const EarthModel earth(prem(), {}, {.topography = std::make_shared<Topography>(etopo20()), .inner_relief = relief});
  for (const Vec3 place : {toward(33, 88), toward(11.4, 142.5)}) {
    EXPECT_DOUBLE_EQ(earth.deformed_radius(place, 6371, 0), 6371 + earth.elevation(place, 0));
    EXPECT_NEAR(earth.deformed_radius(place, 6151, 0), 6151, 1e-9);
    EXPECT_NEAR(earth.deformed_radius(place, 5961, 0), 5981, 1e-9);
    EXPECT_NEAR(earth.deformed_radius(place, 5721, 0), 5691, 1e-9);
    for (const double r : steps(5500, 1, 871))
      ASSERT_GT(earth.deformed_radius(place, r + 1, 0) - earth.deformed_radius(place, r, 0), 0.5);
  }
}

TEST(Topography, Etopo20HasTibetTheTrenchesAndTheOceansVolume) {
  const Topography land(etopo20()), sea(water_above(etopo20()));
  EXPECT_NEAR(height_at(land, 33, 88, 3), 5.0, 0.3);
  EXPECT_NEAR(height_at(land, 19.6, -66), -7.5, 1);
  EXPECT_NEAR(height_at(sea, 33, 88, 3), 0, 1e-9);
  double volume = 0;
  for (const double latitude : steps(-89, 2, 90)) {
    for (const double longitude : steps(-179, 2, 180))
      volume += height_at(sea, latitude, longitude, 2) * std::cos(latitude * degree) * std::pow(2 * degree * 6371, 2);
  }
  EXPECT_NEAR(volume, 1.335e9, 0.02e9);  // km³
}

TEST(Topography, IsBilinearForSmallFootprintsAcrossTheSeamToo) {
  const auto rough = [](int north, int east) { return std::sin(1.0 * north * (east + 7)); };
  const Topography map(one_degree_grid(-90, 181, 0, 360, rough));
  const double expected =
      std::lerp(std::lerp(rough(40, 359), rough(40, 0), 0.75), std::lerp(rough(41, 359), rough(41, 0), 0.75), 0.3);
  EXPECT_NEAR(height_at(map, 40.3, -0.25), expected, 1e-6);
  EXPECT_NEAR(height_at(map, 40.3, -0.25, 0.5), expected, 1e-6);
}

TEST(Topography, AWideFootprintRemovesShortWavesAndKeepsSlopes) {
  const Topography map(one_degree_grid(-90, 181, -180, 360,
                                       [](int north, int east) { return 0.01 * north + (east % 2 == 0 ? 1 : -1); }));
  EXPECT_NEAR(height_at(map, 0, 10), 1, 1e-6);
  EXPECT_NEAR(height_at(map, 60, 179.3, 4), 0.6, 1e-6);
}

TEST(Topography, HasOneValueAtAPoleAndNoJumpAtTheDateLine) {
  const Topography map(etopo20());
  for (const double footprint : {0.0, 3.0}) {
    EXPECT_NEAR(height_at(map, 90 - 1e-7, 10, footprint), height_at(map, 90 - 1e-7, -130, footprint), 1e-5);
    EXPECT_NEAR(height_at(map, -20, 180 - 1e-7, footprint), height_at(map, -20, 1e-7 - 180, footprint), 1e-5);
  }
}

TEST(Topography, ARegionalGridGivesWayToTheOneAround) {
  const auto around = std::make_shared<Topography>(one_degree_grid(-90, 181, 0, 360, [](int, int) { return -4; }));
  const Topography map(one_degree_grid(-5, 11, 175, 11, [](int, int) { return 2; }), around);
  EXPECT_NEAR(height_at(map, 0, -176, 3), 2, 1e-9);
  EXPECT_NEAR(height_at(map, 0, -174.5), -1, 1e-9);
  EXPECT_NEAR(height_at(map, 7, 180), -4, 1e-9);
}

TEST(Topography, BinaryGridReadsTheSameInBothByteOrders) {
  ModelFolder folder;
  for (const bool big_endian : {false, true}) {
    std::string bytes;
    const auto put = [&](int value) {
      for (const int shift : {big_endian ? 8 : 0, big_endian ? 0 : 8}) bytes += static_cast<char>(value >> shift);
    };
    put(0x1234);
    for (int node = 0; node < 18 * 36; ++node) put(node % 36 - 100 * (node / 36));
    const Topography map(read_binary_topography(folder.write("topo.bin", bytes)));
    EXPECT_NEAR(height_at(map, 55, 30), (2 - 350) * metre, 1e-6);
  }
  EXPECT_THAT(model_error([&] { read_binary_topography(folder.write("topo.bin", "version 1")); }),
              testing::HasSubstr("0x1234"));
}

#ifdef LEHMANN_HAVE_NETCDF
TEST(Topography, NetcdfGridMayRunSouthwardAndHaveHoles) {
  ModelFolder folder;
  const auto path = folder.write("topo.nc");
  write_netcdf(path, {{"x", "degrees_east", steps(-180, 10, 37)}, {"y", "degrees_north", steps(90, -10, 19)}},
               {{"z", "meters", [](TestNode& n) { return n["y"] == 0 && n["x"] == 0 ? -999 : 10 * n["y"]; }}});
  std::vector<std::string> notes;
  const HeightGrid grid = read_netcdf_topography(path, notes);
  EXPECT_TRUE(grid.axes.is_global());
  EXPECT_NEAR(height_at(Topography(grid), 33, 177), 0.33, 1e-6);
  EXPECT_NEAR(height_at(Topography(grid), 0, 0), 0, 1e-6);
  EXPECT_THAT(notes, testing::ElementsAre(testing::StartsWith("1 missing")));
}
#endif

}  // namespace
}  // namespace lehmann
