#include "adjoint/products.hpp"

#include <algorithm>
#include <map>

#include "adjoint/chain_rule.hpp"
#include "base/gll.hpp"
#include "base/parallel.hpp"

namespace lehmann {
namespace {

/// The mean of 1 / Q over the solids, weighted by itself: the layers that lose most matter most.
double typical_loss(const Discretization& problem, const Communicator& ranks) {
  constexpr int inner_point = 25 + 12;  // the middle of the second level, inside an element of any degree
  std::array<double, 2> sums{0, 1e-30};
  for (std::size_t e = 0; e < problem.mesh.size(); ++e) {
    const double loss = problem.model.points(problem.mesh, e)[inner_point].loss;
    sums = {sums[0] + loss * loss, sums[1] + loss};
  }
  ranks.sum(sums);
  return sums[0] / sums[1];
}

}  // namespace

Products::Products(Device& device, const Discretization& problem, const Communicator& ranks, bool stiffness,
                   bool hessian)
    : device_(device),
      problem_(problem),
      band_(problem.physics.shortest_period),
      kinds_(layer_kinds(problem, ranks)),
      stiffness_(stiffness),
      attenuates_(problem.physics.attenuation == Attenuation::full),
      filter_states_(device, std::size_t{attenuates_ ? 3U : 1U} * problem.mesh.runs.end, "kernels' filter"),
      filtered_(device, problem.mesh.runs.end, "kernels' filter"),
      inertia_(device, problem.mesh.runs.end, "kernels"),
      hessian_(device, hessian ? inertia_.size() : 0, "kernels") {
  const auto [first, second, third] = band_.slopes(typical_loss(problem, ranks)).shares;
  shares_ = {static_cast<float>(first), static_cast<float>(second), static_cast<float>(third), 0};
  std::map<std::pair<bool, int>, std::vector<int>> members;
  for (int e = 0; e < static_cast<int>(problem.mesh.size()); ++e) {
    members[{problem.mesh.layer_of(e).fluid, problem.mesh.layer_of(e).levels()}].push_back(e);
  }
  for (const auto& [kind, elements] : members) add_group(elements);
}

void Products::add_group(const std::vector<int>& elements) {
  const Layer& layer = problem_.mesh.layer_of(elements.front());
  std::vector<float> basis;
  for (const GllBasis& direction : {gll_basis(4), gll_basis(layer.radial_degree)}) {
    basis.insert(basis.end(), direction.points.begin(), direction.points.end());
    for (const PointValues& row : direction.derivative) basis.insert(basis.end(), row.begin(), row.end());
  }
  ElementSet geometry{{.levels = layer.levels()}};
  copy_geometry(problem_, elements, geometry);
  const int kinds = layer.fluid ? fluid_kinds : stiffness_ ? general_kinds : love_kinds;
  groups_.push_back({layer.levels(),
                     kinds,
                     elements,
                     {device_, basis, "basis"},
                     {device_, geometry.points.size() * kinds, "kernels"},
                     {device_, geometry.points, "point numbers"},
                     {device_, geometry.shapes, "element shapes"}});
}

void Products::clear() {
  for (Group& group : groups_) group.sums.zero();
  filter_states_.zero();
  inertia_.zero();
  hessian_.zero();
}

void Products::filter(const DeviceBuffer<Float4>& adjoint, double interval, bool for_frame) {
  const PointRuns& runs = problem_.mesh.runs;
  StepConstants step = band_.step_constants(interval);
  step.turn = static_cast<float>(-problem_.physics.rotation_rate * interval);
  for (const auto [first, count] : runs.of_medium(false)) {
    device_.launch(kernels::adjoint, "relax_points", attenuates_ ? count : 0, first, runs.end, step, shares_,
                   for_frame ? 1 : 0, adjoint, filter_states_, filtered_);
  }
  for (const auto [first, count] : runs.of_medium(true)) {
    device_.launch(kernels::adjoint, "swirl_points", step.turn != 0 ? count : 0, first, step, adjoint, filter_states_,
                   filtered_);
  }
}

void Products::add_strains(const DeviceBuffer<Float4>& adjoint, const ForwardFrame& frame) {
  for (Group& group : groups_) {
    device_.launch(kernels::adjoint, "sum_strain_products", 25 * static_cast<int>(group.elements.size()), group.levels,
                   group.kinds, attenuates_ || group.kinds == fluid_kinds ? 1 : 0, group.basis, group.points,
                   group.shapes, frame.field, adjoint, filtered_, group.sums);
  }
}

void Products::add_inertia(const DeviceBuffer<Float4>& adjoint_acceleration, const ForwardFrame& frame) {
  device_.launch(kernels::adjoint, "sum_point_products", static_cast<int>(inertia_.size()), adjoint_acceleration,
                 frame.field, inertia_);
  device_.launch(kernels::adjoint, "sum_point_products", static_cast<int>(hessian_.size()), adjoint_acceleration,
                 frame.acceleration, hessian_);
}

Sensitivity Products::sensitivity(double unit, double hessian_unit) const {
  const Mesh& mesh = problem_.mesh;
  Sensitivity result{{0}};
  for (std::size_t e = 0; e < mesh.size(); ++e) result.starts.push_back(result.starts.back() + mesh.points(e).size());
  result.points.resize(result.starts.back());
  result.stiffness.resize(stiffness_ ? result.points.size() : 0);
  const LargeVector<float> inertia = inertia_.downloaded(), hessian = hessian_.downloaded();
  for (const Group& group : groups_) {
    const LargeVector<float> sums = group.sums.downloaded();
    const std::size_t points = 25UL * group.levels;
    parallel_for(group.elements.size(), [&](std::size_t member) {
      const int e = group.elements[member];
      ElementProducts products{std::span(sums).subspan(member * group.kinds * points, group.kinds * points), {}, unit};
      for (std::size_t p = 0; p < points; ++p) products.inertia[p] = inertia[mesh.points(e)[p]];
      const std::span own = std::span(result.points).subspan(result.starts[e], points);
      apply_chain_rule(problem_, band_, kinds_[mesh.element(e).layer], e, products, own,
                       std::span(result.stiffness).subspan(stiffness_ ? result.starts[e] : 0, stiffness_ ? points : 0));
      for (std::size_t p = 0; p < points && !hessian.empty(); ++p) {
        own[p].hessian = static_cast<float>(hessian_unit * hessian[mesh.points(e)[p]]);
      }
    });
  }
  return result;
}

}  // namespace lehmann
