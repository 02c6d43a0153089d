/// The time step, and what happens in the long run.
#include <gtest/gtest.h>

#include <algorithm>
#include <ranges>

#include "mesher/mesh_samples.hpp"
#include "wave/experiment.hpp"

namespace lehmann {
namespace {

/// How much white noise grows in 400 steps.
double growth_of_noise(Experiment& experiment, double time_step) {
  experiment.field.restart(time_step, 0, 1e-6, 1e-5);
  for (int step = 0; step < 400; ++step) experiment.field.advance();
  return experiment.field.size().displacement / 1e-6;
}

void expect_step_near_its_limit(const EarthModel& earth, const MeshSpec& spec) {
  Physics physics = every_switch;
  physics.shortest_period = 2000;  // so that only stability bounds the step
  Experiment planet(earth, spec, physics);
  // Noise of size 1 has peaks of a few units.
  EXPECT_LT(growth_of_noise(planet, planet.time_step), 30) << spec;
  // Past the limit it grows by tens of percent a step. An absorbing face has the same limit, but would slow that.
  planet.field.set_absorbing(false);
  EXPECT_GT(growth_of_noise(planet, 1.05 * planet.time_step), 1e10) << spec;
}

TEST(TimeStep, IsStableAndWithinFivePercentOfTheLimit) {
  for (const int chunks : {1, 3, 6}) {
    for (const int nex : {6, 9})
      expect_step_near_its_limit(rough_toy_earth(), {.chunks = chunks, .nex_xi = nex, .nex_eta = nex});
  }
  expect_step_near_its_limit(real_earth(), {1, 20 * degree, 20 * degree, chunk_rotation(30, 85, 0), 16, 16});
}

TEST(LongTimeStep, IsStableAndWithinFivePercentOfTheLimitInTheRealEarth) {
  const EarthModel two_layer_crust(prem(), {}, real_figure());
  for (const MeshSpec& spec : random_specs(12, 20, 5)) {
    expect_step_near_its_limit(real_earth(), spec);
    expect_step_near_its_limit(two_layer_crust, spec);
  }
}

TEST(TimeStep, TooLongIsReportedAsAnInstability) {
  Experiment planet(EarthModel(toy_earth()), globe(6), {.shortest_period = 2000});
  planet.time_step *= 1.2;
  EXPECT_THROW(planet.record({{site_at(25, 40, 500), oblique_moment, {}, smooth_step(1000)}}, {}, {0, 20, 200}),
               Instability);
}

/// Sets off a pulse under the first chunk. The largest displacement has to fall from each quarter of the run to the
/// next.
void expect_to_die_away(const EarthModel& earth, const MeshSpec& spec, const Physics& physics, double hours) {
  Experiment planet(earth, spec, physics);
  const Source pulse{{spec.rotation * normalized({0.02, 0.01, 1}), 100},
                     oblique_moment,
                     {},
                     gaussian_pulse(physics.shortest_period / 3)};
  Simulation simulation(planet.backend, planet.field, planet.problem, {}, planet.time_step, {&pulse, 1},
                        {{}, {0, 36, static_cast<int>(100 * hours)}});
  std::array<double, 4> peaks{};
  while (!simulation.is_done()) {
    double& peak = peaks[4 * simulation.steps_done() / simulation.steps()];
    simulation.advance(20);
    peak = std::max(peak, simulation.check_stability());
  }
  EXPECT_TRUE(std::ranges::is_sorted(std::views::reverse(peaks))) << spec << ": " << testing::PrintToString(peaks);
}

TEST(EverySwitch, StaysBoundedForHours) {
  for (const int chunks : {1, 6}) {
    expect_to_die_away(rough_toy_earth(), {.chunks = chunks, .nex_xi = 6, .nex_eta = 6}, every_switch, 12);
  }
}

TEST(LongEverySwitch, StaysBoundedForHoursInTheRealEarth) {
  Physics physics = every_switch;
  physics.rotation_rate = 2 * pi / 86400;
  physics.shortest_period = 70;
  // The Himalaya at the spacing of NEX 64.
  for (const double cutoff_depth : {0, 220, 771}) {
    const MeshSpec patch{1, 18 * degree, 18 * degree, chunk_rotation(30, 85, 0), 13, 13, cutoff_depth};
    expect_to_die_away(EarthModel(prem(), {}, real_figure()), patch, physics, 4);
  }
  physics.shortest_period = 700;
  expect_to_die_away(real_earth(), globe(6), physics, 6);
}

}  // namespace
}  // namespace lehmann
