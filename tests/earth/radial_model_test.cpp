#include <gmock/gmock.h>

#include <cmath>
#include <sstream>

#include "earth/model_fixtures.hpp"
#include "earth/radial_table.hpp"

namespace lehmann {
namespace {

using testing::AllOf;
using testing::HasSubstr;

RadialTable table_from(const std::string& contents) {
  ModelText text("model.txt", contents);
  return read_radial_table(text, "test");
}

std::string table_error(const std::string& contents) {
  return model_error([&] { table_from(contents); });
}

/// The time [s] of a vertical P wave from the surface down to a radius and back.
double echo_time(const RadialModel& model, double radius) {
  constexpr int count = 20000;
  const double step = (model.radius() - radius) / count;
  double time = 0;
  for (int i = 0; i < count; ++i) time += 2 * step / model.at(radius + (i + 0.5) * step).vpv;
  return time;
}

TEST(Prem, HasItsPublishedGravityAndJumps) {
  const RadialModel model = prem();
  EXPECT_NEAR(model.gravity(6371) / metre, 9.825, 1e-3);
  EXPECT_NEAR(model.gravity(3480) / metre, 10.689, 1e-3);
  EXPECT_NEAR(model.gravity(1221.5) / metre, 4.403, 1e-3);
  EXPECT_NEAR(model.at(3480).vpv, 8.06482, 1e-4);
  EXPECT_NEAR(model.at(3480.001).vpv, 13.71660, 1e-4);
  EXPECT_EQ(model.moho_radius(), 6346.6);
}

TEST(Prem, IsotropicFormIsTheVoigtAverageOfTheOther) {
  const RadialModel isotropic = prem({.anisotropic = false}), averaged = prem().made_isotropic();
  for (const double radius : {3000.0, 6160.0, 6250.0, 6340.0})
    expect_same_material(averaged.at(radius), isotropic.at(radius), 1e-3);
}

TEST(BuiltInModels, ShareTheEarthsMassAndEchoTimes) {
  for (const RadialModel& model : {prem(), iasp91(), ak135f(), model_1066a(), stw105()}) {
    SCOPED_TRACE(model.name());
    EXPECT_EQ(model.radius(), 6371);
    EXPECT_NEAR(model.gravity(6371) / metre, 9.82, 0.03);
    EXPECT_NEAR(echo_time(model, model.core_radius()), 511, 2.5);        // PcP
    EXPECT_NEAR(echo_time(model, model.inner_core_radius()), 993, 3.5);  // PKiKP
  }
}

TEST(BuiltInModels, Stw105HasShellsAtItsJumpsOnly) {
  const RadialModel model = stw105();
  std::vector<double> depths;
  for (const Shell& shell : model.shells()) depths.push_back(6371 - shell.top);
  EXPECT_THAT(depths, testing::Pointwise(testing::DoubleNear(0.1),
                                         {5149.5, 2891.0, 650.0, 410.0, 220.0, 80.0, 24.4, 15.0, 0.0}));
}

TEST(RadialModel, KeepsItsGravityAndItsStepOfQWithoutCrust) {
  const RadialModel model = prem().without_crust(RadialModel::Continuation::extrapolated);
  EXPECT_EQ(model.shells().back().bottom, 6291);
  EXPECT_NEAR(model.at(6371).density, 2.6910 + 0.6924, 1e-12);
  EXPECT_EQ(model.gravity(6371), prem().gravity(6371));
  EXPECT_EQ(ak135f().without_crust(RadialModel::Continuation::constant).at(6371).vsv, 4.48);
}

TEST(RadialTable, CardOfPremIsTheBuiltInPrem) {
  const RadialModel built_in = prem();
  constexpr int nodes = 201;
  std::ostringstream card;
  card.precision(10);
  card << "PREM\n1 1.0 1\n" << nodes * built_in.shells().size() << " 201 402\n";
  for (const Shell& shell : built_in.shells()) {
    for (const double r : steps(shell.bottom, (shell.top - shell.bottom) / (nodes - 1), nodes)) {
      const Material m = shell.at(r);
      for (const double value :
           {1e3 * r, 1e3 * m.density, 1e3 * m.vpv, 1e3 * m.vsv, 57823.0, m.q_mu, 1e3 * m.vph, 1e3 * m.vsh, m.eta})
        card << value << ' ';
      card << '\n';
    }
  }
  const RadialModel read = table_from(card.str()).model;
  ASSERT_EQ(read.shells().size(), built_in.shells().size());
  for (const double r : steps(3, 7, 910)) expect_same_material(read.at(r), built_in.at(r), 5e-4);
  EXPECT_NEAR(read.gravity(6371), built_in.gravity(6371), 1e-7);
}

TEST(RadialTable, SpeedsOfALongerPeriodRiseOnTheWayToOneSecond) {
  const Material m =
      table_from("title\n0 100 1\n2 0 0\n0 3000 8000 4500 0 100\n1000000 3000 8000 4500 0 100\n").model.at(500);
  EXPECT_NEAR(m.vsv, 4.5 * (1 + std::log(100) / (pi * 100)), 1e-3);
  EXPECT_NEAR(m.vpv * m.vpv - 4 * m.vsv * m.vsv / 3, 64 - 4 * 4.5 * 4.5 / 3, 1e-10);
}

TEST(RadialTable, OceanGivesWayToTheRockBelowWhateverTheTyping) {
  const RadialTable table = table_from(
      "\xEF\xBB\xBF# a small world\r\n0\t1.5 0 1.0\r\n4 1.5 0 1.0\r\n\r\n4 6 3.5 2.7  # rock\r\n30 6 3.5 "
      "2.7\r\nMANTLE\r\n"
      "30 8 4.5 3.3\r\n1.0d3 10 5.5 4.3");
  EXPECT_EQ(table.ocean_depth, 4);
  EXPECT_EQ(table.model.radius(), 1000);
  EXPECT_EQ(table.model.shells().size(), 2);
  EXPECT_EQ(table.model.at(1000).vsv, 3.5);
  EXPECT_DOUBLE_EQ(table.model.at(485).vpv, 9);
  EXPECT_EQ(table.model.core_radius(), 0);
}

TEST(RadialTable, NamesEveryFaultyLine) {
  EXPECT_THAT(table_error("0 6 3 2.7\n10 6000 3 2.7\n20 6 3 2,7\n30 6 3\n"),
              AllOf(HasSubstr("model.txt:2: error: vp = 6000 is out of range"), HasSubstr("km/s"),
                    HasSubstr("model.txt:3: error: density = \"2,7\""), HasSubstr("model.txt:4:")));
  EXPECT_THAT(table_error("0 3 6 2.7\n10 6 3 2.7\n"), HasSubstr("model.txt:1: error: vp = 3 and vs = 6"));
  EXPECT_THAT(table_error("0 6 3 2.7\n20 6 3 2.7\n10 6 3 2.7\n40 6 3 2.7\n"), HasSubstr("out of order"));
  EXPECT_THAT(table_error("0 6 3 2.7\n20 6 3 2.7\n30 6 0 2.7\n"), HasSubstr("fluid and solid meet"));
  EXPECT_THAT(table_error("t\n0 1 1\n3 0 0\n0 3000 8000 4500 0 100\n9 3000 8000 4500 0 100\n"),
              HasSubstr("3 rows are announced"));
  EXPECT_THAT(table_error("0 1.5 0 1\n10 1.5 0 1\n"), HasSubstr("no solid"));
  EXPECT_THAT(table_error("0 6 3 2.7\n"), HasSubstr("has 0 layers"));
  EXPECT_THAT(table_error(""), HasSubstr("no table"));
}

TEST(RadialTable, MarsAndTheMoonHaveTheirGravity) {
  for (const auto& [name, radius, gravity] : {std::tuple{"mars_1D.nd", 3389.5, 3.72}, {"vpremoon.nd", 1737.1, 1.62}}) {
    const auto path = published_models() / "radial" / name;
    if (!exists(path)) GTEST_SKIP() << path << " is absent";
    ModelText text(path);
    const RadialModel model = read_radial_table(text, name).model;
    EXPECT_EQ(model.radius(), radius);
    EXPECT_NEAR(model.gravity(radius) / metre, gravity, 0.02 * gravity);
    EXPECT_GT(model.core_radius(), model.inner_core_radius());
  }
}

}  // namespace
}  // namespace lehmann
