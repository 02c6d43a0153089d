/// An instability is reported with its place and its cause.
#include <gmock/gmock.h>

#include "wave/experiment.hpp"

namespace lehmann {
namespace {

using testing::HasSubstr;

/// A chunk of uniform rock, in which `change` has altered the medium of one element.
struct FlawedBlock {
  explicit FlawedBlock(const std::function<void(PointModel&)>& change) {
    flawed = static_cast<int>(sound.mesh.surface[sound.mesh.surface.size() / 3].element);
    LayerModel& layer = model.layers[sound.mesh.element(flawed).layer];
    const LargeVector<PointModel> one = layer.points;
    for (std::size_t i = 1; i < layer.elements.size(); ++i) {
      layer.points.append_range(one);
    }
    layer.uniform = false;
    for (PointModel& point : std::span(layer.points).subspan(model.offset(sound.mesh, flawed), one.size())) {
      change(point);
    }
  }

  /// What is reported after so many steps from faint noise.
  std::string report(Backend& backend, int steps) const {
    Wavefield field(backend, {sound.earth, sound.mesh, model, sound.physics}, {});
    field.restart(sound.time_step, 0, 1e-9);
    for (int step = 0; step < steps; ++step) field.advance();
    try {
      checked_size(field, 0);
    } catch (const Instability& instability) {
      return instability.what();
    }
    return "";
  }

  /// From the flawed element's centre [km].
  [[nodiscard]] double distance_to_place_in(const std::string& report) const {
    std::size_t at = 0;
    const auto number_after = [&](const std::string& words) {
      at = report.find(words, at) + words.size();
      return std::stod(report.substr(at));
    };
    const double latitude = number_after("latitude"), longitude = number_after("longitude");
    const Vec3 place = (toy_radius - number_after("depth of")) * direction_at(latitude * degree, longitude * degree);
    return norm(place - model.shapes[flawed].at({}).position);
  }

  Experiment sound{EarthModel(homogeneous_sphere()), block(800, 300, 8), {.shortest_period = 2000}};
  MeshModel model = sound.model;
  int flawed;
};

TEST(Instability, OfAFastElementIsPlacedLongAfterTheFieldHasOverflowed) {
  const FlawedBlock planet([](PointModel& point) { point.density /= 3; });
  for (const auto& backend : available_backends()) {
    const std::string report = planet.report(*backend, 250);
    ASSERT_THAT(report, HasSubstr("is too long there")) << backend->info().name;
    EXPECT_LT(planet.distance_to_place_in(report), 150) << report;  // an element is 100 km wide
  }
}

TEST(Instability, OfANegativeModulusIsNotBlamedOnTheStep) {
  const FlawedBlock planet([](PointModel& point) {
    point.l = point.n = -2e-4F * point.l;
    point.f = point.a - 2 * point.l;
  });
  const std::string report = planet.report(default_backend(), 6000);
  ASSERT_THAT(report, HasSubstr("moduli that are not positive"));
  EXPECT_LT(planet.distance_to_place_in(report), 150) << report;
}

TEST(Instability, IsCaughtInTheStrainButNotInARigidTurn) {
  Experiment planet(EarthModel(homogeneous_sphere()), block(800, 300, 8), {.shortest_period = 2000});
  const auto is_caught = [&](const VectorField& displacement) {
    planet.release(displacement);
    for (int step = 0; step < 16; ++step) planet.field.watch().follow(planet.field.displacement());
    EXPECT_LT(planet.field.size().displacement, StabilityWatch::displacement_limit / 100);
    return planet.field.watch().is_alarmed();
  };
  EXPECT_FALSE(is_caught([](Vec3 p) { return Vec3{100 * p.y, -100 * p.x, 0}; }));
  EXPECT_TRUE(is_caught([](Vec3 p) { return Vec3{100 * p.y, 100 * p.x, 0}; }));
}

}  // namespace
}  // namespace lehmann
