/// Small shells for the tests, and the devices that they run on.
#pragma once

#include <cmath>
#include <memory>

#include "base/harmonics.hpp"
#include "cpu/cpu_backend.hpp"
#include "flow/convection.hpp"
#include "flow/geoid.hpp"

namespace lehmann::flow {

inline constexpr double inner_radius = 0.55, thickness = 0.45;

inline Device& test_cpu() {
  static const std::unique_ptr<Backend> cpu = open_cpu();
  return *cpu;
}

inline Domain whole_shell(int cap_cells, int radial_cells) {
  return {regraded({inner_radius, 1}, radial_cells), cap_cells};
}

/// p_lm cos(m phi), or with sin(m phi).
inline double harmonic(int l, int m, Vec3 direction, int sine = 0) {
  return Harmonics::basis_at(l, direction).terms[legendre_index(l, m)][sine];
}

inline TemperatureField pointwise(const std::function<double(Vec3, double)>& temperature) {
  return [temperature](Vec3 direction, const RadialGrid& radial, std::span<double> line) {
    for (int row = 0; row < radial.rows(); ++row) line[row] = temperature(direction, radial.radii()[row]);
  };
}

inline Vec3 vector_at(const std::vector<float>& field, std::size_t node) {
  return {field[3 * node], field[3 * node + 1], field[3 * node + 2]};
}

/// The series A of Zhong et al. (2008), Geochem. Geophys. Geosyst. 9, Q10017.
inline Problem tetrahedral_case(int cells, double contrast) {
  Problem problem{.domain = whole_shell(cells, cells), .rayleigh = 7000 / std::pow(thickness, 3), .tolerance = 1e-4};
  problem.rheology.layers = {{.constant = std::log(contrast) / 2, .slope = -std::log(contrast)}};
  problem.temperature = [](Vec3 up, const RadialGrid& radial, std::span<double> line) {
    const double pattern = 0.01 * (harmonic(3, 2, up) + harmonic(3, 2, up, 1));
    for (int row = 0; row < radial.rows(); ++row) {
      const double r = radial.radii()[row];
      line[row] = inner_radius * (1 - r) / (r * thickness) + pattern * std::sin(pi * (r - inner_radius) / thickness);
    }
  };
  return problem;
}

}  // namespace lehmann::flow
