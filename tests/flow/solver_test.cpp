/// What the Stokes solver promises on any mesh, viscosity and device.
#include <gtest/gtest.h>

#include <random>

#include "flow/node_fields.hpp"
#include "flow/shells.hpp"
#include "gpu/devices.hpp"

namespace lehmann::flow {
namespace {

Statistics after_steps(const Problem& problem, int steps = 0, Device& device = test_cpu()) {
  Convection convection(problem, device, {});
  convection.start();
  for (int step = 0; step < steps; ++step) convection.advance();
  return convection.history().back();
}

/// Three balls in which the viscosity is `contrast` times that around them.
Problem inclusions(int cells, double contrast) {
  Problem problem{.domain = whole_shell(cells, cells), .rayleigh = 1, .starts_at_boundaries = false, .tolerance = 1e-4};
  problem.rheology.layers = {{.slope = std::log(contrast)}};
  problem.temperature = pointwise([](Vec3 up, double r) {
    double sum = 0;
    for (const Vec3 centre : {Vec3{0.8, 0, 0}, Vec3{0, 0.5, 0.55}, Vec3{-0.4, -0.5, -0.45}})
      sum += std::exp(-std::pow(norm(r * up - centre) / 0.12, 2));
    return sum;
  });
  return problem;
}

// The limits come from integrating the radial equations. CitcomS is 0.8% and 1% low with these nodes.
TEST(Stokes, ComesCloseToTheMeshLimitsOfTheBenchmarks) {
  EXPECT_NEAR(after_steps(tetrahedral_case(16, 1)).vrms, 1.66084, 0.0003);
  EXPECT_NEAR(after_steps(tetrahedral_case(16, 20)).vrms, 1.0692, 0.001);
}

TEST(Stokes, NeedsNoMoreIterationsOnFinerMeshes) {
  for (const double contrast : {20.0, 1e6}) {
    const int coarse = after_steps(tetrahedral_case(12, contrast)).effort.iterations;
    EXPECT_LE(after_steps(tetrahedral_case(24, contrast)).effort.iterations, coarse + 1);
    EXPECT_LE(coarse, contrast > 100 ? 25 : 10);
  }
}

TEST(Stokes, NeedsNoMoreIterationsInThinLayers) {
  Problem problem = tetrahedral_case(4, 20);
  problem.domain.radii = regraded(problem.domain.radii, 128);
  problem.most_iterations = 20;
  EXPECT_NEAR(after_steps(problem).vrms, 1.0692, 0.01);
}

TEST(Stokes, NeedsNoMoreIterationsInNarrowSlices) {
  for (int along = 0; along < 2; ++along) {
    Problem problem = tetrahedral_case(16, 20);
    problem.domain.cap_cells = 0;
    problem.domain.angles[along] = regraded({0.5, 2.5}, 200);
    problem.domain.angles[1 - along] = regraded({1, 1.001}, 4);
    EXPECT_LE(after_steps(problem).effort.iterations, 20);
  }
}

TEST(Stokes, ConvergesAroundInclusionsAMillionTimesStifferOrWeaker) {
  for (const double contrast : {1e6, 1e-6}) {
    Problem problem = inclusions(12, contrast);
    const Statistics loose = after_steps(problem);
    problem.tolerance = 1e-6;
    EXPECT_LT(loose.effort.iterations, 60);
    EXPECT_NEAR(loose.vrms / after_steps(problem).vrms, 1, 2e-3);
  }
}

TEST(Stokes, SaysSoIfItDoesNotConverge) {
  Problem problem = tetrahedral_case(4, 20);
  problem.most_iterations = 2;
  EXPECT_THROW(after_steps(problem), NoConvergence);
}

TEST(Stokes, LeavesALayeredMantleAtRest) {
  Problem problem = tetrahedral_case(6, 1e3);
  problem.temperature = pointwise([](Vec3, double r) { return (1 - r) / thickness; });
  EXPECT_LT(after_steps(problem).vrms, 1e-3);
  problem.rayleigh = 0;
  EXPECT_EQ(after_steps(problem, 2).vrms, 0);
}

TEST(Stokes, GivesAFreeShellNoAngularMomentum) {
  Convection convection(inclusions(8, 1e3), test_cpu(), {});
  convection.start();
  const NodeFields fields = node_fields(convection);
  const RadialGrid& radial = convection.mesh().radial();
  Vec3 momentum;
  std::size_t at = 0;
  for (const SurfaceNode& node : convection.mesh().surface().nodes()) {
    for (int height = 0; height < radial.rows(); ++height, ++at) {
      momentum += node.area * radial.weights()[radial.row_at_height(height)] *
                  cross(vector_at(fields.positions, at), vector_at(fields.velocity, at));
    }
  }
  EXPECT_LT(norm(momentum), 1e-6 * convection.history().back().vrms);
}

// The stress of a top that turns would be far above the strength, and is greatest at the bottom of the equator.
TEST(Stokes, KeepsTheStressAtTheYieldStress) {
  Problem problem{.domain = whole_shell(6, 8)};
  problem.rheology = {.layers = {{.strength = 2}}, .yields_in_series = false};
  problem.bottom.velocity = [](Vec3 up, double) { return std::array{0.0, inner_radius * std::hypot(up.x, up.y)}; };
  problem.top.velocity = [](Vec3 up, double) { return std::array{0.0, 100 * std::hypot(up.x, up.y)}; };
  Convection convection(problem, test_cpu(), {});
  convection.start();
  const NodeFields fields = node_fields(convection);
  for (std::size_t node = 0; node < fields.viscosity.size(); node += 9) {
    if (std::abs(fields.positions[3 * node + 2]) > 1e-6) continue;
    const auto speed = [&](int height) { return norm(vector_at(fields.velocity, node + height)); };
    const double shear_rate = (speed(2) - speed(0)) / (thickness / 4) - speed(1) / (inner_radius + thickness / 8);
    ASSERT_NEAR(fields.viscosity[node + 1] * shear_rate, 2, 0.02);
  }
}

TEST(Stokes, ConvergesOnRandomRegionsAndLayers) {
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const auto uniform = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  const auto cells = [&] { return static_cast<int>(uniform(2, 24)); };
  for (int trial = 0; trial < 16; ++trial) {
    const double north = uniform(0.3, 1.5), west = uniform(-4, 4), bottom = uniform(0.4, 0.9);
    Problem problem{.domain = {regraded({bottom, std::lerp(bottom, 1, uniform(0.2, 0.8)), 1}, cells()),
                               trial % 4 ? 0 : cells() / 2,
                               {regraded({north, north + uniform(0.2, 1.2)}, cells()),
                                regraded({west, west + uniform(0.2, 1.5)}, cells())}},
                    .rayleigh = 1e4,
                    .tolerance = 1e-4};
    problem.rheology.layers = {{.bottom = uniform(bottom, 1), .constant = uniform(-5, 5), .slope = uniform(-7, 0)}, {}};
    if (trial % 3 == 0) problem.top.velocity = [](Vec3 up, double) { return std::array{up.x, up.y}; };
    problem.temperature =
        pointwise([=](Vec3 up, double r) { return (1 - r) / (1 - bottom) + 0.2 * std::sin(5 * up.x + 3 * up.z); });
    problem.most_iterations = 100;
    SCOPED_TRACE(trial);
    Statistics result;
    EXPECT_NO_THROW(result = after_steps(problem, 1));
    EXPECT_GT(result.vrms, 0);
  }
}

void expect_as_on_cpu(Device& device) {
  Problem problem = tetrahedral_case(4, 100);
  problem.domain.radii = regraded(problem.domain.radii, 38);  // a run of 16 and a part of one
  problem.rheology.layers[0].strength = 300;
  problem.fixed_step = 1e-4;
  const Statistics expected = after_steps(problem, 1), found = after_steps(problem, 1, device);
  EXPECT_NEAR(found.vrms / expected.vrms, 1, 2e-4) << device.info().name;
  EXPECT_NEAR(found.nusselt_top, expected.nusselt_top, 1e-4) << device.info().name;
}

TEST(FlowDevices, AgreeForEveryVectorWidthAndGpu) {
  for (const int lanes : {4, 8}) expect_as_on_cpu(*open_cpu(lanes));
  for (const char* backend : {"cuda", "opencl"}) {
    for (const DeviceInfo& device : find_devices(backend)) {
      if (device.is_gpu) expect_as_on_cpu(*open_device(device));
    }
  }
}

TEST(LongFlowDevices, AgreeForOpenClOnACpu) {
  for (const DeviceInfo& device : find_devices("opencl")) {
    if (!device.is_gpu) expect_as_on_cpu(*open_device(device));
  }
}

}  // namespace
}  // namespace lehmann::flow
