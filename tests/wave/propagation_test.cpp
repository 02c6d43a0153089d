/// Travelling waves: their shape, their travel times, and what boundaries do to them.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "wave/experiment.hpp"
#include "wave/theory.hpp"

namespace lehmann {
namespace {

/// The width [km] of the elements at the surface.
double element_width(const Experiment& experiment) {
  const Layering& layering = experiment.mesh.lattice.layering();
  return toy_radius * layering.angles[0] / layering.cells[0];
}

/// A cube of rock some twenty elements wide. The record ends before the first echo.
class WholeSpace : public testing::Test {
 protected:
  using Solution = std::function<Vec3(Vec3 offset, double time)>;

  void expect_solution(const Source& source, const Solution& solution) {
    const Vec3 origin = (toy_radius - source.site.depth) * source.site.direction;
    const std::vector<Vec3> offsets{{130, 70, -40}, {-20, -110, 120}, {-150, 30, 60}};
    std::vector<Receiver> receivers;
    std::vector<double> expected;
    const TimeGrid grid{-2 * width, width / 8, 56};
    for (const Vec3 offset : offsets) {
      receivers.push_back({{normalized(origin + offset), toy_radius - norm(origin + offset)}});
      for (int c = 0; c < 3; ++c) {
        for (int n = 0; n < grid.samples; ++n) expected.push_back(solution(offset, grid.time(n))[c]);
      }
    }
    // What is left is the static ripple around a point source, which fades within two or three elements.
    EXPECT_LT(misfit(joined(cube.record({source}, receivers, grid)), expected), 1.5e-3);
  }

  static constexpr double width = 10;  ///< Of the pulse [s]: a shear wave crosses one element in that time.
  Experiment cube{EarthModel(homogeneous_sphere()), block(1100, 1000, 33), {.shortest_period = 2 * width}};
  const Site centre = site_at(89.8, 25, 510);
};

TEST_F(WholeSpace, AnswersAForceAsStokesFound) {
  const Source source{centre, {}, {3e15, -1e15, 2e15}, gaussian_pulse(width)};
  expect_solution(source, [&](Vec3 offset, double time) {
    return whole_space_force(toy_rock, source.force, source.history.value, offset, time);
  });
}

TEST_F(WholeSpace, AnswersAnEarthquakeWithWavesAndALastingOffset) {
  const Source source{centre, oblique_moment, {}, smooth_step(width)};
  expect_solution(source, [&](Vec3 offset, double time) {
    return whole_space_moment(toy_rock, source.moment, source.history.value, offset, time);
  });
}

enum class WaveKind { p, s, sound };

struct Incidence {
  WaveKind kind;
  Vec3 outward;  ///< The face's normal.
  double angle;  ///< From the normal, turned towards y.
};

/// A plane pulse that meets a face of a block, too small to be curved. It returns the reflection coefficient, from the
/// height of the pulse on the face:  1 + R  times its own.
double reflection_at(const Incidence& incidence, bool absorbing) {
  constexpr double side = 20, lid = 0.5;
  const bool fluid = incidence.kind == WaveKind::sound;
  const RadialModel model("lidded", {uniform_shell(0, toy_radius - lid, fluid ? isotropic(4, 6, 0) : toy_rock),
                                     uniform_shell(toy_radius - lid, toy_radius, toy_rock)});
  const bool bottom = incidence.outward.z < 0;
  const double depth = bottom ? side / 2 : side;
  Experiment rock(EarthModel(fluid ? model : homogeneous_sphere()), block(side, depth, 26),
                  {.shortest_period = 10, .absorbing = absorbing});
  const Vec3 aim = Vec3{0, 0, toy_radius - depth / 2} + depth / 2 * incidence.outward;
  const auto nearest =
      std::ranges::min_element(rock.positions, [&](Vec3 a, Vec3 b) { return norm(a - aim) < norm(b - aim); });

  // Let go from rest, a pulse of height 2 parts into two of height 1.
  const Vec3 ray = std::cos(incidence.angle) * incidence.outward + Vec3{0, std::sin(incidence.angle), 0};
  const Vec3 polarisation = incidence.kind == WaveKind::p ? ray : normalized(cross(incidence.outward, {0, 1, 0}));
  const double width = element_width(rock), distance = 4 * width;
  const auto pulse = [&](Vec3 x) { return 2 * std::exp(-std::pow((dot(x - *nearest, ray) + distance) / width, 2)); };
  const double speed = fluid ? model.at(0).vpv : incidence.kind == WaveKind::p ? toy_rock.vpv : toy_rock.vsv;
  // The field stands still half a step before the first.
  const int steps = static_cast<int>(distance / speed / rock.time_step) + 1;
  rock.time_step = distance / speed / (steps + 0.5);
  fluid ? rock.release({}, pulse) : rock.release([&](Vec3 x) { return pulse(x) * polarisation; });
  for (int step = 0; step < steps; ++step) rock.field.advance();
  const Vec3 found = vector_of(rock.snapshot()[nearest - rock.positions.begin()]);
  return (fluid ? found.x : dot(found, polarisation)) - 1;
}

// A pulse one element wide keeps its height to 0.3%.
constexpr Vec3 bottom_face{0, 0, -1}, side_face{1, 0, 0};

TEST(StaceyFace, AbsorbsWavesThatMeetItHeadOn) {
  for (const WaveKind kind : {WaveKind::p, WaveKind::s, WaveKind::sound}) {
    for (const Vec3 face : {bottom_face, side_face}) {
      EXPECT_NEAR(reflection_at({kind, face, 0}, true), 0, 5e-3) << static_cast<int>(kind) << " at face " << face.x;
    }
  }
}

TEST(StaceyFace, ReflectsObliqueWavesAsItsImpedanceImplies) {
  // For SH waves and for sound,  R = (cos(angle) - 1) / (cos(angle) + 1):  here -0.072.
  constexpr double angle = 30 * degree;
  for (const WaveKind kind : {WaveKind::s, WaveKind::sound}) {
    EXPECT_NEAR(reflection_at({kind, bottom_face, angle}, true), (std::cos(angle) - 1) / (std::cos(angle) + 1), 5e-3);
  }
}

TEST(CutFace, ReflectsEverythingIfItDoesNotAbsorb) {
  for (const WaveKind kind : {WaveKind::p, WaveKind::sound}) {
    EXPECT_NEAR(reflection_at({kind, bottom_face, 0}, false), 1, 6e-3);
  }
}

/// A phase along the vertical ray: a pulse that starts at all of the surface comes back there.
struct CorePhase {
  double turning_radius;
  bool shear;
  double period;  ///< The pulse's dominant one [s].
};

/// How late the echo is, as a part of the ray's time. A curved interface turns the phase by an angle that goes as
/// 1 / frequency, which delays phase and group by opposite amounts, so their mean is free of it.
double travel_time_error(const RadialModel& model, int nex, const CorePhase& phase) {
  const auto speed = [&](const Material& material) { return phase.shear ? material.vsv : material.vpv; };
  double expected = 0;
  for (const Shell& shell : model.shells()) {
    if (shell.top <= phase.turning_radius) continue;
    expected += 2 * integrate(shell.bottom, shell.top, [&](double r) { return 1 / speed(shell.at(r)); });
  }
  Experiment planet(EarthModel(model), globe(nex), {.shortest_period = 30 * phase.period});
  const double radius = model.radius();
  const auto pattern = [&](Vec3 x) { return phase.shear ? cross(direction_at(1, 1), x) / radius : x / radius; };
  planet.release([&](Vec3 x) {
    const double a = std::pow(pi * (radius - norm(x)) / (speed(model.at(radius)) * phase.period), 2);
    return (1 - 2 * a) * std::exp(-a) * pattern(x);  // Ricker's wavelet
  });
  const double step = planet.time_step, omega = 2 * pi / phase.period, reach = 1.5 * phase.period;
  const auto history = planet.follow(static_cast<int>((expected + reach) / step), 1,
                                     [&](Vec3 x) { return norm(x) > radius - 20 ? pattern(x) : Vec3{}; });
  std::complex<double> spectrum, moment;
  for (auto n = static_cast<std::size_t>((expected - reach) / step); n < history.size(); ++n) {
    // The velocity, since the pulse may leave the planet turned for good. The field stands still at step -1/2.
    const double lag = static_cast<double>(n) * step - expected;
    const double window = roll_off(std::abs(lag), reach / 3, reach) / (2 * pi);
    const std::complex<double> term =
        (history[n] - history[n - 1]) / history[0] * std::polar(window, -omega * lag - pi / 2);
    spectrum += term;
    moment += lag * term;
  }
  EXPECT_GT(std::abs(spectrum), 0.05) << "there is no echo";  // a whole one has 0.42
  const double phase_delay = -std::arg(spectrum * spectrum) / (2 * omega), group_delay = (moment / spectrum).real();
  return (phase_delay + group_delay) / 2 / expected;
}

/// Speeds that change with depth in each shell, and impedances that do not. Waves thus reflect only where asked.
RadialModel graded_planet(double mantle, double outer_core, double inner_core) {
  const auto shell = [](double bottom, double top, double impedance, double vp_bottom, double vp_top, double vs_share) {
    return Shell{bottom, top, [=](double r) {
                   const double vp = std::lerp(vp_bottom, vp_top, (r - bottom) / (top - bottom));
                   return isotropic(impedance / vp, vp, vs_share * vp);
                 }};
  };
  return {"graded planet",
          {shell(0, toy_inner_core_radius, inner_core, 8, 7.5, 0.5),
           shell(toy_inner_core_radius, toy_core_radius, outer_core, 7, 6, 0),
           shell(toy_core_radius, toy_radius, mantle, 9, 7.5, 0.6)}};
}

// Ray theory itself holds to 0.2% at these periods, and so does the mesh.
constexpr double ray_accuracy = 5e-3;

TEST(CorePhases, PcPKeepsToTheRaysTime) {
  EXPECT_NEAR(travel_time_error(graded_planet(40, 160, 160), 16, {toy_core_radius, false, 220}), 0, ray_accuracy);
}

TEST(CorePhases, ScSKeepsToTheRaysTime) {
  EXPECT_NEAR(travel_time_error(graded_planet(40, 40, 40), 16, {toy_core_radius, true, 500}), 0, ray_accuracy);
}

TEST(CorePhases, PKiKPKeepsToTheRaysTime) {
  EXPECT_NEAR(travel_time_error(graded_planet(40, 40, 400), 16, {toy_inner_core_radius, false, 280}), 0, ray_accuracy);
}

TEST(CorePhases, PKIKPKeepsToTheRaysTime) {
  EXPECT_NEAR(travel_time_error(graded_planet(40, 40, 40), 16, {0, false, 280}), 0, ray_accuracy);
}

}  // namespace
}  // namespace lehmann
