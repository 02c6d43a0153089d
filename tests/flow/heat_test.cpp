/// The heat equation against theory.
#include <gtest/gtest.h>

#include <algorithm>

#include "flow/node_fields.hpp"
#include "flow/shells.hpp"

namespace lehmann::flow {
namespace {

Statistics run_until(Convection& convection, double time) {
  convection.start();
  while (convection.history().back().time < time * (1 - 1e-9)) convection.advance();
  return convection.history().back();
}

// sin(pi (r - r_b) / d) / r decays at the rate (pi / d)², and carries as much heat out as its slope says.
TEST(Conduction, DampsTheSlowestModeAtItsRate) {
  Problem problem{.domain = whole_shell(4, 16), .bottom = {}, .fixed_step = 0.005};
  problem.temperature = pointwise([](Vec3, double r) { return std::sin(pi * (r - inner_radius) / thickness) / r; });
  Convection convection(problem, test_cpu(), {});
  const Statistics last = run_until(convection, 0.02);
  const double decay = std::exp(-0.02 * std::pow(pi / thickness, 2));
  EXPECT_NEAR(last.mean_temperature / convection.history().front().mean_temperature, decay, 1e-4);
  EXPECT_NEAR(last.nusselt_top, pi * decay / inner_radius, 1e-3);
  EXPECT_NEAR(last.nusselt_bottom, -pi * decay, 1e-3);
}

// With the flux q from below and the heating H, T = H (1 - r²) / 6 + (q r_b² - H r_b³ / 3) (1/r - 1).
TEST(Conduction, ReachesTheSteadyProfileOfAHeatedShell) {
  constexpr double flux = 2, heating = 5, b = inner_radius;
  const Problem problem{.domain = {regraded({b, 1}, 8), 0, {regraded({1, 1.3}, 2), regraded({0, 0.3}, 2)}},
                        .heating = heating,
                        .bottom = {.gives_flux = true, .heat = flux},
                        .fixed_step = 0.1};
  Convection convection(problem, test_cpu(), {});
  const Statistics last = run_until(convection, 1.5);
  const double source = flux * b * b - heating * b * b * b / 3,
               hottest = heating * (1 - b * b) / 6 + source * (1 / b - 1);
  EXPECT_NEAR(node_fields(convection).temperature[0], hottest, 5e-4);
  EXPECT_NEAR(last.nusselt_top, (source + heating / 3) * thickness / (b * hottest), 2e-3);
  EXPECT_NEAR(last.nusselt_bottom, flux * b * thickness / hottest, 2e-3);
}

Problem turning_shell(const std::function<double(Vec3, double)>& temperature) {
  Problem problem{
      .domain = whole_shell(32, 2), .diffusivity = 1e-9, .temperature = pointwise(temperature), .fixed_step = pi / 8};
  problem.bottom = {[](Vec3 up, double) { return std::array{0.0, inner_radius * std::hypot(up.x, up.y)}; }, true};
  problem.top = {[](Vec3 up, double) { return std::array{0.0, std::hypot(up.x, up.y)}; }, true};
  return problem;
}

TEST(Advection, CarriesAPatternRoundWithARigidRotation) {
  Convection convection(turning_shell([](Vec3 up, double) { return harmonic(3, 1, up); }), test_cpu(), {});
  run_until(convection, pi / 2);
  const NodeFields fields = node_fields(convection);
  for (std::size_t node = 0; node < fields.temperature.size(); ++node)
    ASSERT_NEAR(fields.temperature[node], harmonic(3, 1, vector_at(fields.positions, node), 1), 5e-3);
}

TEST(Advection, KeepsASharpFrontBoundedAndItsHeat) {
  Convection convection(turning_shell([](Vec3 up, double) { return up.x > 0.5 ? 1 : 0; }), test_cpu(), {});
  const Statistics last = run_until(convection, pi / 2);
  EXPECT_NEAR(last.mean_temperature, convection.history().front().mean_temperature, 1e-4);
  const NodeFields fields = node_fields(convection);
  EXPECT_GT(*std::ranges::min_element(fields.temperature), -0.2);
  EXPECT_LT(*std::ranges::max_element(fields.temperature), 1.2);
}

TEST(TimeStep, IsThatOfDiffusionOverTheLeastSpacingWhileTheFlowIsSlow) {
  Convection convection(tetrahedral_case(8, 1), test_cpu(), {});
  EXPECT_NEAR(run_until(convection, 1e-9).time, std::pow(thickness / 8, 2) / 2, 1e-12);
}

// Codes on finer meshes find 3.14 to 3.19: Euen et al. (2023), Geosci. Model Dev. 16, 3221-3239.
TEST(LongConvection, ReachesTheSteadyStateOfCaseA3) {
  Problem problem = tetrahedral_case(16, 20);
  problem.fixed_step = 2e-4;  // the steady state does not depend on it
  problem.tolerance = 1e-3;
  Convection convection(problem, test_cpu(), {});
  const Statistics last = run_until(convection, 0.1);
  EXPECT_NEAR(last.nusselt_top, 3.165, 0.035);
  EXPECT_NEAR(last.nusselt_bottom / last.nusselt_top, 1, 0.01);
}

}  // namespace
}  // namespace lehmann::flow
