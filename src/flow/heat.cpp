#include "flow/heat.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"

namespace lehmann::flow {
namespace {

double narrowest_gap(const std::vector<double>& places) {
  double gap = unlimited;
  for (std::size_t i = 1; i < places.size(); ++i) gap = std::min(gap, places[i] - places[i - 1]);
  return gap;
}

double least_spacing(const Domain& domain) {
  const auto& [colatitudes, longitudes] = domain.angles;
  const double angle =
      domain.is_global()
          ? std::sqrt(pi / 3) / domain.cap_cells
          : std::min(narrowest_gap(colatitudes),
                     narrowest_gap(longitudes) * std::min(std::sin(colatitudes.front()), std::sin(colatitudes.back())));
  return std::min(narrowest_gap(domain.radii), angle * domain.radii.front());
}

/// A bound on the eigenvalues of the Laplacian. Along a line of nodes h apart, the largest is 6 / h².
double largest_eigenvalue(const ShellMesh& mesh) {
  double lateral = 0;
  for (const SurfacePoint& point : mesh.surface().points()) {
    const auto& [first, second, up] = point.duals;
    lateral = std::max(lateral, dot(first, first) + dot(second, second) + std::abs(dot(first, second)));
  }
  const std::vector<double>& bounds = mesh.radial().bounds();
  return 6 * (mesh.ranks().max(lateral) / std::pow(bounds.front(), 2) + 4 / std::pow(narrowest_gap(bounds), 2));
}

/// As `advance_stage` takes them.
std::vector<float> rows_of_heat(const RadialGrid& radial, const Problem& problem) {
  std::vector<double> inverses, sources(radial.rows(), problem.heating);
  for (const double weight : radial.weights()) inverses.push_back(1 / weight);
  for (const int row : {0, radial.top_row()}) {
    const Boundary& boundary = row == 0 ? problem.bottom : problem.top;
    sources[row] += boundary.heat * std::pow(radial.radii()[row], 2) * inverses[row];
    if (!boundary.gives_flux) inverses[row] = sources[row] = 0;
  }
  return as_lines({inverses, sources}, radial.stride());
}

}  // namespace

Heat::Heat(ShellMesh& mesh, const Problem& problem)
    : mesh_(mesh),
      problem_(problem),
      temperature_(mesh.device(), mesh.field_size(1), "temperature"),
      start_(mesh.device(), mesh.field_size(1), "temperature"),
      heating_(mesh.device(), mesh.field_size(1), "temperature"),
      rows_(mesh.device(), rows_of_heat(mesh.radial(), problem), "rows"),
      longest_step_(std::pow(least_spacing(problem.domain), 2) / 2),
      conduction_rate_(problem.diffusivity * largest_eigenvalue(mesh)) {
  const RadialGrid& radial = mesh.radial();
  std::vector<float> values(mesh.field_size(1));
  parallel_for(mesh.nodes(), [&](std::size_t node) {
    std::vector<double> line(radial.rows());
    if (problem.temperature) problem.temperature(mesh.surface().nodes()[node].axes[2], radial, line);
    std::ranges::copy(line, &values[node * radial.stride()]);
  });
  set_temperature(values);
  if (problem.starts_at_boundaries) hold_boundaries();
}

void Heat::set_temperature(std::span<const float> values) {
  temperature_.upload(values);
  holds_boundaries_ = false;
}

void Heat::hold_boundaries() {
  for (const int row : {0, mesh_.radial().top_row()}) {
    const Boundary& boundary = row == 0 ? problem_.bottom : problem_.top;
    if (boundary.gives_flux) continue;
    mesh_.set_row(temperature_, 1, 1, row, std::vector<float>(mesh_.nodes(), static_cast<float>(boundary.heat)));
  }
  holds_boundaries_ = true;
}

void Heat::find_heating(const Array& velocity) {
  mesh_.on_elements(kernels::flow_heat, "share_heating", static_cast<float>(problem_.diffusivity), velocity,
                    temperature_, mesh_.shares());
  mesh_.assemble(1, heating_);
}

double Heat::advance(const Array& velocity) {
  if (!holds_boundaries_) hold_boundaries();
  mesh_.on_elements(kernels::flow_heat, "find_crossing_rate", velocity,
                    mesh_.reduction().partials(mesh_.cells(), mesh_.layers()));
  const double crossing_rate = mesh_.reduction().maximum();
  const double step =
      problem_.fixed_step > 0 ? problem_.fixed_step : std::min(problem_.courant / (2 * crossing_rate), longest_step_);

  // The scheme is stable for eigenvalues out to 2.5 / step along the real axis, and 1.7 / step along the imaginary one.
  const double parts = std::max(std::ceil(step * (conduction_rate_ / 2.5 + 1.5 * crossing_rate)), 1.0);
  for (std::int64_t part = 0; part < static_cast<std::int64_t>(parts); ++part) {
    start_.copy(temperature_);
    for (const float blend : {1.0F, 0.25F, 2.0F / 3}) {
      find_heating(velocity);
      mesh_.on_nodes(kernels::flow_heat, "advance_stage", rows_, heating_, start_, static_cast<float>(step / parts),
                     blend, temperature_);
    }
  }
  return step;
}

std::array<std::vector<double>, 2> Heat::boundary_fluxes(const Array& velocity) {
  find_heating(velocity);
  std::array<std::vector<double>, 2> fluxes;
  for (int side = 0; side < 2; ++side) {
    const Boundary& boundary = side == 0 ? problem_.bottom : problem_.top;
    const int row = side * mesh_.radial().top_row();
    const double own_heat = problem_.heating * mesh_.radial().weights()[row] / std::pow(mesh_.radial().radii()[row], 2);
    fluxes[side] = mesh_.per_area(heating_, 1, row);
    for (double& flux : fluxes[side]) {
      const double outward = boundary.gives_flux ? -boundary.heat : flux + own_heat;
      flux = side == 0 ? -outward : outward;
    }
  }
  return fluxes;
}

}  // namespace lehmann::flow
