#include "adjoint/products.hpp"

#include <algorithm>
#include <map>

#include "adjoint/chain_rule.hpp"
#include "base/parallel.hpp"
#include "wave/point_media.hpp"

namespace lehmann {
namespace {

constexpr std::size_t hessian_kinds = std::tuple_size_v<StrainHessian>;

}  // namespace

Products::Products(Device& device, const Discretization& problem, const Communicator& ranks, bool stiffness,
                   bool hessian, bool boundaries)
    : device_(device),
      problem_(problem),
      filters_(problem, ranks),
      kinds_(layer_kinds(problem, ranks)),
      stiffness_(stiffness),
      has_hessian_(hessian),
      attenuates_(problem.physics.attenuation == Attenuation::full),
      filter_states_(device, std::size_t{attenuates_ ? 3U : 1U} * problem.mesh.runs.end, "kernels' filter"),
      filtered_{{{device, static_cast<std::size_t>(problem.mesh.runs.end), "kernels' filter"},
                 {device, attenuates_ ? problem.mesh.runs.end : 0UL, "kernels' filter"}}},
      inertia_(device, problem.mesh.runs.end, "kernels"),
      hessian_(device, hessian ? inertia_.size() : 0, "kernels") {
  std::map<std::tuple<bool, int, int>, std::vector<int>> members;
  for (int e = 0; e < static_cast<int>(problem.mesh.size()); ++e) {
    const Layer& layer = problem.mesh.layer_of(e);
    members[{layer.fluid, layer.levels(), attenuates_ ? filters_.index_of(e) : 0}].push_back(e);
  }
  for (const auto& [kind, elements] : members) {
    const auto [fluid, levels, filter] = kind;
    const int kinds = fluid ? fluid_kinds : stiffness ? general_kinds : love_kinds;
    const std::size_t points = elements.size() * 25 * levels;
    groups_.push_back({{device, problem, elements},
                       kinds,
                       filter,
                       {device, points * kinds, "kernels"},
                       {device, hessian && !fluid ? points * hessian_kinds : 0, "kernels"}});
  }
  if (problem.physics.absorbing) absorption_.emplace(device, problem);
  if (boundaries) boundaries_.emplace(device, problem, filters_[0], ranks);
}

void Products::clear() {
  for (Group& group : groups_) group.sums.zero(), group.hessian_sums.zero();
  if (absorption_) absorption_->clear();
  if (boundaries_) boundaries_->clear();
  filter_states_.zero();
  inertia_.zero();
  hessian_.zero();
}

void Products::filter(const DeviceBuffer<Float4>& adjoint, double interval, bool for_frame) {
  const PointRuns& runs = problem_.mesh.runs;
  StepConstants step = filters_[0].band().step_constants(interval);
  const auto shares = [&](int index) {
    const auto [first, second, third] = filters_[index].shares();
    return record_of(first, second, third);
  };
  step.turn = static_cast<float>(-problem_.physics.rotation_rate * interval);
  for (const auto [first, count] : runs.of_medium(false)) {
    device_.launch(kernels::adjoint, "relax_points", attenuates_ ? count : 0, first, runs.end, step, shares(0),
                   shares(1), for_frame ? 1 : 0, adjoint, filter_states_, filtered_[0], filtered_[1]);
  }
  for (const auto [first, count] : runs.of_medium(true)) {
    device_.launch(kernels::adjoint, "swirl_points", step.turn != 0 ? count : 0, first, step, adjoint, filter_states_,
                   filtered_[0]);
  }
}

void Products::add_strains(const DeviceBuffer<Float4>& adjoint, const ForwardFrame& frame) {
  for (Group& group : groups_) {
    device_.launch(kernels::adjoint, "sum_strain_products", group.lines(), group.levels, group.kinds,
                   attenuates_ || group.kinds == fluid_kinds ? 1 : 0, group.basis, group.points, group.shapes,
                   frame.field, adjoint, filtered_[group.filter], group.sums);
  }
  if (boundaries_) boundaries_->add_strains(adjoint, filtered_[0], frame);
}

void Products::add_inertia(const DeviceBuffer<Float4>& adjoint_acceleration, const ForwardFrame& frame) {
  device_.launch(kernels::adjoint, "sum_point_products", static_cast<int>(inertia_.size()), adjoint_acceleration,
                 frame.field, inertia_);
  device_.launch(kernels::adjoint, "sum_point_products", static_cast<int>(hessian_.size()), adjoint_acceleration,
                 frame.acceleration, hessian_);
  for (Group& group : groups_) {
    device_.launch(kernels::adjoint, "sum_hessian_products", group.hessian_sums.size() > 0 ? group.lines() : 0,
                   group.levels, group.basis, group.points, group.shapes, frame.field, adjoint_acceleration,
                   group.hessian_sums);
  }
  if (boundaries_) boundaries_->add_inertia(adjoint_acceleration, frame);
}

void Products::add_absorption(const DeviceBuffer<Float4>& adjoint, double weight, const ForwardFrame& frame) {
  if (absorption_) absorption_->add(adjoint, weight, frame);
}

void Products::archive(StateArchive& state) {
  state.points("adjoint filter", filter_states_);
  state.points("inertia products", inertia_);
  state.points("hessian products", hessian_);
  std::vector<ElementRows> strains, hessians;
  for (Group& group : groups_) {
    strains.push_back(rows_in(group.sums, group.elements));
    hessians.push_back(rows_in(group.hessian_sums, group.elements));
  }
  state.elements("strain products", strains);
  if (has_hessian_) state.elements("strain hessian products", hessians);
  if (absorption_) absorption_->archive(state);
  if (boundaries_) boundaries_->archive(state);
}

void Products::add_hessians(double unit, Sensitivity& result) const {
  const LargeVector<float> accelerations = hessian_.downloaded();
  result.strain_hessian.resize(result.points.size());
  for (const Group& group : groups_) {
    const LargeVector<float> sums = group.hessian_sums.downloaded();
    const std::size_t points = 25UL * group.levels;
    parallel_for(group.elements.size(), [&](std::size_t member) {
      const int e = group.elements[member];
      for (std::size_t p = 0, at = result.starts[e]; p < points; ++p, ++at) {
        result.points[at].hessian = static_cast<float>(unit * accelerations[problem_.mesh.points(e)[p]]);
        for (std::size_t kind = 0; kind < hessian_kinds; ++kind) {
          const double sum = sums.empty() ? 0 : sums[(member * hessian_kinds + kind) * points + p];
          result.strain_hessian[at][kind] = static_cast<float>(unit * metre * metre * sum);
        }
      }
    });
  }
}

Sensitivity Products::sensitivity(double unit, double hessian_unit) const {
  const Mesh& mesh = problem_.mesh;
  Sensitivity result{{0}};
  for (std::size_t e = 0; e < mesh.size(); ++e) result.starts.push_back(result.starts.back() + mesh.points(e).size());
  result.points.resize(result.starts.back());
  result.stiffness.resize(stiffness_ ? result.points.size() : 0);
  const LargeVector<float> inertia = inertia_.downloaded();
  for (const Group& group : groups_) {
    const LargeVector<float> sums = group.sums.downloaded();
    const std::size_t points = 25UL * group.levels;
    parallel_for(group.elements.size(), [&](std::size_t member) {
      const int e = group.elements[member];
      ElementProducts products{std::span(sums).subspan(member * group.kinds * points, group.kinds * points), {}, unit};
      for (std::size_t p = 0; p < points; ++p) products.inertia[p] = inertia[mesh.points(e)[p]];
      const std::span own = std::span(result.points).subspan(result.starts[e], points);
      apply_chain_rule(problem_, filters_[group.filter], kinds_[mesh.element(e).layer], e, products, own,
                       std::span(result.stiffness).subspan(stiffness_ ? result.starts[e] : 0, stiffness_ ? points : 0));
    });
  }
  if (absorption_) absorption_->add_to(result, unit);
  if (has_hessian_) add_hessians(hessian_unit, result);
  if (boundaries_) result.boundaries = boundaries_->sensitivity(inertia, unit);
  return result;
}

}  // namespace lehmann
