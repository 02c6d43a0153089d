#include "fdtd/simulation.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "cpu/cpu_backend.hpp"

namespace lehmann::fdtd {
namespace {

/// Water with a ball of lossy bone in it, and a blow in the ball.
Problem ball_in_water(int side, int radius) {
  Problem problem{.time_step = 6e-8, .steps = 40};
  Model& model = problem.model = {.cells = {side, side, side}, .spacing = 4e-4, .frequency = 5e5};
  model.materials = {{1000, fit_wave_law(1500, 0, 0, true), {}},
                     {1850, fit_wave_law(2800, 46, 12, true), fit_wave_law(1550, 146, 7, true)}};
  model.labels = Volume<Label>(model.grid());
  const double middle = side / 2.0;
  model.grid().for_each([&](const Index& cell) {
    model.labels[cell] = std::hypot(cell[0] - middle, cell[1] - middle, cell[2] - middle) < radius ? 1 : 0;
  });
  problem.sources = {
      .moments = {{{middle, middle, middle}, 0, {1, 2, 3, 4, 5, 6}}}, .samples = 2, .functions = {1, -1}};
  problem.recording = {
      .sensors = {{1, 2, 3}}, .sensor_fields = {Field::vx}, .map_fields = {Field::pressure}, .keeps_rms = true};
  return problem;
}

template <class Real>
void expect_all_widths_alike(double tolerance) {
  const Problem problem = ball_in_water(35, 4);
  const Plan plan(problem, {});
  std::vector<Volume<Real>> maps;
  for (const int lanes : {16, 8, 4}) {
    const auto cpu = open_cpu(lanes);
    Simulation<Real> simulation(*cpu, plan);
    simulation.run();
    simulation.read(Statistic::rms, Field::pressure, maps.emplace_back(problem.model.grid()));
  }
  const double largest = *std::ranges::max_element(maps[0].values);
  ASSERT_GT(largest, 0);
  for (const Volume<Real>& map : maps) {
    for (std::size_t n = 0; n < map.values.size(); ++n)
      ASSERT_NEAR(map.values[n], maps[0].values[n], tolerance * largest);
  }
}

TEST(FiniteDifferences, AllVectorWidthsAgree) {
  expect_all_widths_alike<float>(1e-5);
  expect_all_widths_alike<double>(1e-13);
}

TEST(FiniteDifferences, TheMemoryReportIsWhatTheDeviceGives) {
  const Problem problem = ball_in_water(64, 10);
  const Plan plan(problem, {});
  const auto cpu = open_cpu();
  const Simulation<float> simulation(*cpu, plan);
  double reported = 0;
  for (const MemoryUse& use : plan.memory(sizeof(float))) reported += use.bytes;
  EXPECT_NEAR(reported / static_cast<double>(cpu->peak_bytes()), 1, 1e-3);
}

TEST(FiniteDifferences, OnlyTilesWithBoneHaveMemoryVariables) {
  // The ball covers the indices 45 to 51: two tiles along x and y, and one along z.
  const Problem problem = ball_in_water(96, 4);
  EXPECT_EQ(Plan(problem, {}).tiling.memory_slots, 4 * 6);
}

}  // namespace
}  // namespace lehmann::fdtd
