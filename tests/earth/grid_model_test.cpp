#include "earth/grid_model.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "earth/model_fixtures.hpp"

namespace lehmann {
namespace {

using testing::HasSubstr;

#ifdef LEHMANN_HAVE_NETCDF

class GridModelFile : public testing::Test {
 protected:
  EarthModel load(const std::vector<TestAxis>& axes, const std::vector<TestVariable>& variables) {
    const auto path = folder.write("model.nc");
    write_netcdf(path, axes, variables);
    GridModel model = read_grid_model(path, reference, options);
    notes = model.notes;
    return EarthModel(reference, {{model.overlay}});
  }

  std::string error(const std::vector<TestAxis>& axes, const std::vector<TestVariable>& variables) {
    return model_error([&] { load(axes, variables); });
  }

  static TestVariable constant(const std::string& name, const std::string& units, double value) {
    return {name, units, [value](TestNode&) { return value; }};
  }

  ModelFolder folder;
  RadialModel reference = prem({.anisotropic = false});
  GridModelOptions options{.mantle = {3480, 6346.6}};
  std::vector<std::string> notes;
  std::vector<TestAxis> box{{"depth", "km", {0, 2, 5, 40, 100}},
                            {"latitude", "degrees_north", steps(-4, 2, 5)},
                            {"longitude", "degrees_east", steps(10, 2, 6)}};
};

TEST_F(GridModelFile, ReadsTheSameInAnyOrderDirectionAndUnit) {
  const auto speed = [](double latitude, double longitude, double depth) {
    return 4 + 0.002 * latitude + 0.001 * depth + 0.1 * std::sin(longitude * degree);
  };
  const EarthModel plain =
      load({{"depth", "km", {0, 50, 200}}, {"latitude", "", steps(-90, 30, 7)}, {"longitude", "", steps(-180, 30, 13)}},
           {{"vs", "km.s-1", [&](TestNode& n) { return speed(n["latitude"], n["longitude"], n["depth"]); }}});
  const EarthModel twisted =
      load({{"LON", "", steps(330, -30, 12)},
            {"z", "meters", {-2e5, -5e4, 0}, {{"positive", "up"}}},
            {"Lat", "", steps(90, -30, 7)}},
           {{"VSfinal", "m/s", [&](TestNode& n) { return 1e3 * speed(n["Lat"], n["LON"], -n["z"] / 1e3); }}});
  EXPECT_NEAR(material_at(plain, 11, -60, 77).vsv, speed(11, -60, 77), 1e-6);
  for (const double longitude : {-179.0, -10.0, 0.0, 100.0, 180.0}) {
    expect_same_material(material_at(twisted, -40, longitude, 120), material_at(plain, -40, longitude, 120), 1e-6);
  }
}

TEST_F(GridModelFile, RegionMayCrossTheDateLineAndFadesOutBesideAndBelow) {
  box[2].nodes = {170, 175, -180, -175};
  const EarthModel earth = load(box, {constant("dvs", "%", 4)});
  const auto change = [&](double longitude, double depth) {
    return material_at(earth, 0, longitude, depth).vsv / reference.at(6371 - depth).vsv - 1;
  };
  EXPECT_NEAR(change(-178, 50), 0.04, 1e-8);
  EXPECT_NEAR(change(-172.5, 50), 0.02, 1e-8);
  EXPECT_NEAR(change(178, 125), 0.02, 1e-8);
  EXPECT_EQ(change(0, 50), 0);
  EXPECT_EQ(change(178, 151), 0);
}

TEST_F(GridModelFile, ZeroPerturbationsLeaveTheReferenceAsItIs) {
  const EarthModel earth = load(box, {constant("dvs", "percent", 0), constant("dlnvp", "1", 0)});
  for (const double depth : steps(0, 3, 60))
    expect_same_material(material_at(earth, 1, 13, depth), reference.at(6371 - depth), 0);
}

TEST_F(GridModelFile, WaterTakesTheRockBelowAndHolesTheirNeighbours) {
  const EarthModel earth = load(
      box,
      {{"vs", "km/s", [](TestNode& n) { return n["depth"] < 3 && n["longitude"] < 13 ? 0 : 3 + n["depth"] / 100; }},
       {"vp", "km/s",
        [](TestNode& n) { return n["depth"] == 40 && n["latitude"] == 0 ? (n["longitude"] == 14 ? NAN : -999) : 7; }}});
  EXPECT_NEAR(material_at(earth, 0, 11, 0).vsv, 3.05, 1e-6);
  EXPECT_NEAR(material_at(earth, 0, 14, 40).vpv, 7, 1e-6);
  EXPECT_THAT(notes, testing::Contains(HasSubstr("20 nodes of water")));
  EXPECT_THAT(notes, testing::Contains(HasSubstr("26 gaps in vp")));
}

TEST_F(GridModelFile, AbsentVariablesFollowBrocherOrAtDepthTheReference) {
  box[0].nodes = {0, 100, 1000, 1100};
  const EarthModel earth = load(box, {{"vp", "km/s", [](TestNode& n) { return n["depth"] < 500 ? 6 : 11.5; }}});
  const Material crust = material_at(earth, 0, 14, 10), mantle = material_at(earth, 0, 14, 1000),
                 prem = reference.at(5371);
  EXPECT_NEAR(crust.vsv, 3.55, 0.01);
  EXPECT_NEAR(crust.density, 2.717, 0.001);
  EXPECT_NEAR(mantle.vsv / mantle.vpv, prem.vsv / prem.vpv, 1e-6);
  EXPECT_NEAR(mantle.density, prem.density, 1e-6);
}

TEST_F(GridModelFile, XiSplitsTheShearSpeedAndKeepsItsVoigtMean) {
  const EarthModel earth =
      load(box, {constant("vs", "km/s", 4.5), constant("xi", "", 1.1), constant("qmu", "count", 90)});
  const Material m = material_at(earth, 0, 14, 60);
  EXPECT_NEAR(std::pow(m.vsh / m.vsv, 2), 1.1, 1e-6);
  EXPECT_NEAR((2 * m.vsv * m.vsv + m.vsh * m.vsh) / 3, 4.5 * 4.5, 1e-5);
  EXPECT_EQ(m.q_mu, 90);
  EXPECT_EQ(earth.symmetry(6300, 6310), Symmetry::radial);
  EXPECT_EQ(earth.symmetry(6000, 6200), Symmetry::isotropic);
}

TEST_F(GridModelFile, DepthsCountFromSeaLevelUnlessTheFileSaysSurface) {
  HeightGrid plateau{{GridAxis({-pi / 2, pi / 2}), GridAxis({0, pi})}, std::vector<float>(4, 3)};
  options.topography = std::make_shared<Topography>(plateau);
  const TestVariable vs{"vs", "km/s", [](TestNode& n) { return 3 + n["depth"] / 100; }};
  const EarthModel from_sea_level = load(box, {vs});
  const EarthModel shape(reference, {}, {.topography = options.topography});
  const auto column = from_sea_level.column();
  column->move_to(toward(0, 14));
  const double deepest = column->interfaces().front();
  EXPECT_NEAR(shape.deformed_radius(toward(0, 14), deepest, 0), 6371 - 40, 1e-6);
  EXPECT_NEAR(material_at(from_sea_level, 0, 14, 6371 - deepest).vsv, 3.4, 1e-6);
  box[0].attributes["long_name"] = "Depth below Earth surface";
  EXPECT_NEAR(material_at(load(box, {vs}), 0, 14, 40).vsv, 3.4, 1e-6);
}

TEST_F(GridModelFile, AGridOfTheMantleLeavesTheCrustAlone) {
  box[0].nodes = {50, 100};
  const EarthModel earth = load(box, {constant("vsv", "km/s", 4.3)});
  EXPECT_EQ(material_at(earth, 0, 14, 20).vsh, 3.9);
  EXPECT_NEAR(material_at(earth, 0, 14, 30).vsh, 4.3, 1e-6);
}

TEST_F(GridModelFile, FaultsNameTheVariableAndThePoint) {
  EXPECT_THAT(error(box, {constant("vs", "km/s", 3500)}),
              HasSubstr("vs = 3500 at latitude -4, longitude 10, depth 0 km is out of range"));
  EXPECT_THAT(error(box, {constant("vs", "km/s", 5), constant("vp", "km/s", 3)}),
              HasSubstr("no positive bulk modulus"));
  EXPECT_THAT(error(box, {constant("dvs", "", 0.01)}), HasSubstr("dvs has the units \"\""));
  EXPECT_THAT(error(box, {constant("vs", "km/s", -999)}), HasSubstr("vs has no values"));
  EXPECT_THAT(error(box, {constant("temperature", "K", 300)}),
              HasSubstr("no wave speed among its variables (temperature)"));
  EXPECT_THAT(error({box[1], box[2]}, {constant("vs", "km/s", 3)}), HasSubstr("no depth axis"));
  box[1].nodes = {0, 2, 1, 3};
  EXPECT_THAT(error(box, {constant("vs", "km/s", 3)}), HasSubstr("latitude is out of order at index 2"));
}

#endif

TEST(GridModel, AFileThatCannotBeReadIsBadInput) {
  ModelFolder folder;
  EXPECT_THAT(model_error([&] { read_grid_model(folder.write("model.nc", "\x89HDF, cut short"), prem(), {}); }),
              testing::AllOf(HasSubstr("model.nc: error:"), HasSubstr("netCDF")));
}

}  // namespace
}  // namespace lehmann
