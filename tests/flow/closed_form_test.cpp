/// Stokes flow against closed forms and published response functions.
#include <gtest/gtest.h>

#include <numeric>

#include "flow/node_fields.hpp"
#include "flow/shells.hpp"

namespace lehmann::flow {
namespace {

Vec3 harmonic_gradient(int l, int m, Vec3 up) {
  Vec3 gradient;
  for (int j = 0; j < 3; ++j) {
    const Vec3 step = 1e-5 * identity_matrix[j];
    gradient[j] = (harmonic(l, m, up + step) - harmonic(l, m, up - step)) / 2e-5;
  }
  return gradient;
}

/// The flow of the force -r^k Y up, in unit viscosity: Kramer, Davies & Wilson (2021), Geosci. Model Dev. 14,
/// 1899-1919.
class SmoothLoadFlow {
 public:
  SmoothLoadFlow(int l, int m, int k, bool slips) : l_(l), m_(m), k_(k), powers_{l, -l - 1, l + 2, 1 - l, k + 3} {
    factors_[4] = 1.0 / ((k + l + 4) * (k + l + 2) * (k - l + 3) * (k - l + 1));
    std::array<std::array<double, 5>, 4> rows{};  // P = 0, and P'' = 0 or P' = 0, at both radii
    for (int row = 0; row < 4; ++row) {
      for (int i = 0; i < 5; ++i) rows[row][i] = term(i, row < 2 ? inner_radius : 1, row % 2 == 0 ? 0 : slips ? 2 : 1);
    }
    for (int pivot = 0; pivot < 4; ++pivot) {
      for (int row = 0; row < 4; ++row) {
        const double ratio = row == pivot ? 0 : rows[row][pivot] / rows[pivot][pivot];
        for (int i = 0; i < 5; ++i) rows[row][i] -= ratio * rows[pivot][i];
      }
    }
    for (int i = 0; i < 4; ++i) factors_[i] = -factors_[4] * rows[i][4] / rows[i][i];
  }

  [[nodiscard]] Vec3 velocity(Vec3 up, double r) const {
    return -l_ * (l_ + 1) * potential(r, 0) / r * harmonic(l_, m_, up) * up -
           (potential(r, 0) / r + potential(r, 1)) * harmonic_gradient(l_, m_, up);
  }
  [[nodiscard]] double pressure(Vec3 up, double r) const {
    return (-2 * (l_ + 1) * (2 * l_ + 3) * factors_[2] * std::pow(r, l_) -
            2 * l_ * (2 * l_ - 1) * factors_[3] * std::pow(r, -l_ - 1) -
            (k_ + 2.0) / ((k_ + 1) * (k_ + 2) - l_ * (l_ + 1)) * std::pow(r, k_ + 1)) *
           harmonic(l_, m_, up);
  }

 private:
  [[nodiscard]] double term(int i, double r, int derivative) const {
    const int n = powers_[i];
    return std::pow(r, n - derivative) * (derivative == 0 ? 1 : derivative == 1 ? n : n * (n - 1));
  }
  [[nodiscard]] double potential(double r, int derivative) const {
    double sum = 0;
    for (int i = 0; i < 5; ++i) sum += factors_[i] * term(i, r, derivative);
    return sum;
  }

  int l_, m_, k_;
  std::array<int, 5> powers_;
  std::array<double, 5> factors_{};
};

/// Of the velocity and the pressure, relative and in the mean square over the nodes.
std::array<double, 2> smooth_load_errors(const Domain& domain, int l, int m, bool slips) {
  constexpr int k = 4;
  Problem problem{.domain = domain, .rayleigh = 1, .starts_at_boundaries = false, .tolerance = 1e-6};
  problem.temperature = pointwise([=](Vec3 up, double r) { return -std::pow(r, k) * harmonic(l, m, up); });
  if (!slips) problem.top.velocity = problem.bottom.velocity = [](Vec3, double) { return std::array<double, 2>{}; };
  Convection convection(problem, test_cpu(), {});
  convection.start();
  const NodeFields fields = node_fields(convection);
  const SmoothLoadFlow exact(l, m, k, slips);
  std::array<double, 2> errors{}, sizes{};
  for (std::size_t node = 0; node < fields.pressure.size(); ++node) {
    const Vec3 place = vector_at(fields.positions, node), velocity = exact.velocity(normalized(place), norm(place));
    const double pressure = exact.pressure(normalized(place), norm(place));
    errors[0] += std::pow(norm(vector_at(fields.velocity, node) - velocity), 2), sizes[0] += dot(velocity, velocity);
    errors[1] += std::pow(fields.pressure[node] - pressure, 2), sizes[1] += pressure * pressure;
  }
  return {std::sqrt(errors[0] / sizes[0]), std::sqrt(errors[1] / sizes[1])};
}

void expect_orders(std::array<double, 2> coarse, std::array<double, 2> fine) {
  EXPECT_GT(std::log2(coarse[0] / fine[0]), 2.9) << "the order of the velocity";
  EXPECT_GT(std::log2(coarse[1] / fine[1]), 1.9) << "the order of the pressure";
}

TEST(SmoothLoad, ConvergesAtTheElementsOrdersWithFreeSlipAndWithNone) {
  for (const bool slips : {true, false})
    expect_orders(smooth_load_errors(whole_shell(8, 8), 2, 1, slips),
                  smooth_load_errors(whole_shell(16, 16), 2, 1, slips));
}

// No fluid crosses the cones on which P_4 has its extremes, and there is no shear on them.
TEST(SmoothLoad, ConvergesInARegionWhoseWallsTheFlowRespects) {
  const auto region = [](int cells) {
    return Domain{regraded({inner_radius, 1}, cells),
                  0,
                  {regraded({std::acos(std::sqrt(3.0 / 7)), pi / 2}, cells), regraded({3, 3.5}, cells)}};
  };
  expect_orders(smooth_load_errors(region(8), 4, 0, true), smooth_load_errors(region(16), 4, 0, true));
}

/// A row of Tables 2 and 3 in Zhong et al. (2008), Geochem. Geophys. Geosyst. 9, Q10017.
struct Response {
  double radius;
  int degree;
  bool has_lid;
  std::array<double, 6> values;  ///< Topography, geoid and horizontal velocity, each at the top and then the bottom.
};

void expect_response(const Response& expected, int cap_cells, int radial_cells) {
  const int l = expected.degree, m = l / 2;
  Problem problem{.domain = whole_shell(cap_cells, radial_cells), .rayleigh = 1, .starts_at_boundaries = false};
  problem.temperature = [&](Vec3 up, const RadialGrid& radial, std::span<double> line) {
    radial.add_sheet(expected.radius, harmonic(l, m, up), line);
  };
  if (expected.has_lid) problem.rheology.layers = {{.bottom = 0.971875, .constant = std::log(1e4)}, {}};
  Convection convection(problem, test_cpu(), {});
  convection.start();

  const Scales scales{.radius = 6370e3, .gravity = 9.8, .density = 3300, .density_above = 0, .density_below = 8700};
  const Geoid geoid = find_geoid(convection.mesh(), convection.stokes(), scales, l, true);
  const double geoid_unit = 4 * pi * 6.67e-11 * scales.radius * scales.stress() / std::pow(scales.gravity, 2);
  const auto term = [&](const Harmonics& field) { return field.terms[legendre_index(l, m)][0]; };
  std::array<double, 6> found{-term(geoid.top_relief) / relief_per_stress(scales, 1),
                              term(geoid.bottom_relief) / relief_per_stress(scales, 0), term(geoid.total) / geoid_unit,
                              term(geoid.at_bottom) / geoid_unit};
  const NodeFields fields = node_fields(convection);
  const std::size_t rows = convection.mesh().radial().rows();
  std::size_t bottom = 0;
  for (const SurfaceNode& node : convection.mesh().surface().nodes()) {
    const Vec3 weight = node.area / (l * (l + 1)) * harmonic_gradient(l, m, node.axes[2]);
    found[4] += dot(weight, vector_at(fields.velocity, bottom + rows - 1));
    found[5] += dot(weight, vector_at(fields.velocity, bottom));
    bottom += rows;
  }
  for (int i = 0; i < 6; ++i) {
    EXPECT_NEAR(found[i] / expected.values[i], 1, 0.005)
        << "value " << i << " of degree " << l << " at " << expected.radius;
  }
}

constexpr std::array<Response, 7> responses{{
    {0.775, 2, false, {0.4998, 0.9313, 0.04486, 0.05461, -1.006e-2, 1.186e-2}},
    {0.8875, 2, false, {0.7716, 0.5646, 0.04058, 0.04062, -9.949e-3, 7.709e-3}},
    {0.6625, 2, false, {0.2323, 1.090, 0.02788, 0.04267, -5.486e-3, 1.046e-2}},
    {0.775, 2, true, {0.6104, 0.4354, 0.05789, 0.006754, -1.258e-5, 5.556e-3}},
    {0.775, 5, false, {0.4238, 0.7235, 0.02427, 0.02543, -3.593e-3, 3.733e-3}},
    {0.775, 8, false, {0.2679, 0.3794, 0.01122, 0.009474, -1.170e-3, 9.890e-4}},
    {0.775, 15, false, {0.06905, 0.05554, 0.001804, 0.0008399, -1.091e-4, 5.095e-5}},
}};

TEST(SheetLoad, HasThePublishedResponseAtLowDegrees) {
  for (const Response& row : responses) {
    if (row.degree <= 5) expect_response(row, 16, row.has_lid ? 32 : 16);
  }
}

TEST(LongSheetLoad, HasThePublishedResponseInEveryRow) {
  for (const Response& row : responses) expect_response(row, row.degree > 8 ? 48 : 32, row.degree > 8 ? 48 : 32);
}

// Between a still bottom and a top that turns, the torque r³ × stress is the same at every radius. So a power law has
// r domega/dr proportional to r^(-3n), at the shear rate r sin(colatitude) domega/dr.
TEST(SphericalCouette, HasTheProfileAndViscosityOfAPowerLaw) {
  for (const double n : {1.0, 2.0}) {
    Problem problem{.domain = whole_shell(12, 24), .stress_tolerance = 1e-4};
    problem.rheology.layers = {{.constant = std::log(9), .stress_exponent = n}};
    problem.bottom.velocity = [](Vec3, double) { return std::array<double, 2>{}; };
    problem.top.velocity = [](Vec3 up, double) { return std::array{0.0, std::hypot(up.x, up.y)}; };
    Convection convection(problem, test_cpu(), {});
    convection.start();
    const NodeFields fields = node_fields(convection);
    const double span = std::pow(inner_radius, -3 * n) - 1;
    for (std::size_t node = 0; node < fields.viscosity.size(); ++node) {
      const Vec3 place = vector_at(fields.positions, node);
      const double r = norm(place), rate = 1 - (std::pow(r, -3 * n) - 1) / span;
      ASSERT_LT(norm(vector_at(fields.velocity, node) - rate * cross({0, 0, 1}, place)), 2e-3);
      if (std::abs(place.z) > 1e-6) continue;
      const double shear_rate = 3 * n * std::pow(r, -3 * n) / span;
      ASSERT_NEAR(fields.viscosity[node] / (std::pow(9, 1 / n) * std::pow(shear_rate, 1 / n - 1)), 1, 0.02);
    }
  }
}

}  // namespace
}  // namespace lehmann::flow
