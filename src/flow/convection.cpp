#include "flow/convection.hpp"

#include <algorithm>
#include <cmath>

namespace lehmann::flow {

double memory_needed(const Problem& problem) {
  const auto [first, second] = SurfaceGrid::cell_counts(problem.domain);
  const double cells = (problem.domain.is_global() ? 6.0 : 1.0) * first * second;
  const int layers = RadialGrid(problem.domain, problem.rheology).layers();
  const double vectors = most_directions + 21;  // with the smoother's factors, the viscosity and the coarser levels
  return sizeof(float) * cells * (vectors * (12 * line_stride(layers) + 4 * layers) + 27 * share_stride(layers));
}

Convection::Convection(Problem problem, Device& device, const Communicator& ranks)
    : problem_(std::move(problem)), mesh_(problem_, device, ranks), heat_(mesh_, problem_), stokes_(mesh_, problem_) {}

void Convection::start() {
  history_.clear();
  solve_and_record(0, 0);
}

void Convection::resume(std::vector<Statistics> history, const std::function<void()>& set_fields) {
  history_ = std::move(history);
  if (!problem_.rheology.follows_temperature) stokes_.resume(heat_.temperature());
  set_fields();
  stokes_.resume(heat_.temperature());
}

void Convection::advance() {
  const double now = history_.back().time, step = heat_.advance(stokes_.velocity());
  const double ahead = history_.size() < 2 ? 0 : std::min(step / (now - history_.end()[-2].time), 1.5);
  solve_and_record(now + step, ahead);
}

void Convection::solve_and_record(double time, double ahead) {
  Statistics record{.step = static_cast<int>(history_.size()), .time = time};
  record.effort = stokes_.solve(heat_.temperature(), time, ahead);
  record.vrms = mesh_.root_mean_square(stokes_.velocity());
  const std::vector<double> means = mesh_.lateral_means(heat_.temperature());
  record.mean_temperature = mesh_.radial_mean(means);

  const auto fluxes = heat_.boundary_fluxes(stokes_.velocity());
  std::array<double, 2> flows{};
  for (int node = 0; node < mesh_.nodes(); ++node) {
    const SurfaceNode& place = mesh_.surface().nodes()[node];
    for (int side = 0; side < 2 && place.is_owned; ++side) flows[side] += place.area * fluxes[side][node];
  }
  mesh_.ranks().sum(flows);
  const double inner = mesh_.radial().bounds().front(), outer = mesh_.radial().bounds().back();
  const double contrast = means[0] - means[mesh_.radial().top_row()];
  const double conducted = mesh_.surface().area() * (std::abs(contrast) > 1e-5 ? contrast : 1) * problem_.diffusivity *
                           inner * outer / (outer - inner);
  record.nusselt_bottom = flows[0] * inner * inner / conducted;
  record.nusselt_top = flows[1] * outer * outer / conducted;
  history_.push_back(record);
}

}  // namespace lehmann::flow
