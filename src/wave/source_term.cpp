#include "wave/source_term.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <unordered_map>

#include "base/parallel.hpp"
#include "wave/bandwidth.hpp"
#include "wave/spreading.hpp"

namespace lehmann {

std::vector<Excitation> excitations_of(const Discretization& problem, std::span<const Source> sources,
                                       const TimeWarp& warp, double scale) {
  std::vector<Excitation> excitations(sources.size());
  const auto excite = [&](std::size_t s) {
    const auto& [x, y, z] = sources[s].moment;
    const double force = newton / scale, moment = force * metre;
    excitations[s].load =
        source_load(problem, sources[s].site, {moment * x, moment * y, moment * z}, force * sources[s].force);
    if (!excitations[s].load.points.empty()) excitations[s].history = warp.warp_source(sources[s].history);
  };
  parallel_for(sources.size(), excite, 4);
  return excitations;
}

SourceTerm::SourceTerm(Device& device, std::vector<Excitation> excitations, SpreadSource* spread)
    : device_(device),
      spread_(spread),
      first_step_(spread != nullptr ? spread->first_step() : std::numeric_limits<int>::max()),
      settled_step_(std::numeric_limits<int>::min()) {
  std::map<std::vector<int>, std::size_t> cluster_on;
  std::unordered_map<int, int> column_of_point;
  std::vector<int> points;
  for (Excitation& excitation : excitations) {
    Load& load = excitation.load;
    History& history = excitation.history;
    if (history.values.empty()) continue;
    first_step_ = std::min(first_step_, history.first);
    settled_step_ = std::max(settled_step_, history.last());
    const auto [entry, fresh] = cluster_on.try_emplace(std::move(load.points), clusters_.size());
    if (fresh) {
      Cluster& cluster = clusters_.emplace_back();
      for (const int point : entry->first) {
        const auto [column, unseen] = column_of_point.try_emplace(point, static_cast<int>(points.size()));
        if (unseen) points.push_back(point);
        cluster.columns.push_back(column->second);
      }
    }
    Term& term = clusters_[entry->second].terms.emplace_back(Term{std::move(history)});
    term.forces.reserve(3 * load.forces.size());
    for (const Vec3& force : load.forces) {
      for (int c = 0; c < 3; ++c) term.forces.push_back(static_cast<float>(force[c]));
    }
  }
  if (points.empty()) return;
  rows_ = static_cast<int>(std::clamp<std::size_t>((1 << 21) / points.size(), 1, 256));
  points_ = {device, points, "sources"};
  table_ = {device, rows_ * points.size(), "sources"};
}

double SourceTerm::bandwidth(double highest) const {
  double widest = spread_ != nullptr ? spread_->bandwidth() : 0;
  for (const Cluster& cluster : clusters_) {
    for (const Term& term : cluster.terms) widest = std::max(widest, bandwidth_of(term.history, highest));
  }
  return std::min(widest, highest);
}

void SourceTerm::tabulate(int step) {
  std::vector<Float4> table(table_.size());
  parallel_for(
      rows_,
      [&](std::size_t row) {
        std::vector<float> sum;
        for (const Cluster& cluster : clusters_) {
          sum.assign(3 * cluster.columns.size(), 0);
          for (const Term& term : cluster.terms) {
            const float value = term.history.at(step + static_cast<int>(row));
            if (value == 0) continue;
#pragma omp simd
            for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += value * term.forces[i];
          }
          for (std::size_t p = 0; p < cluster.columns.size(); ++p) {
            Float4& force = table[row * points_.size() + cluster.columns[p]];
            force = {force.x + sum[3 * p], force.y + sum[3 * p + 1], force.z + sum[3 * p + 2], 0};
          }
        }
      },
      4);
  table_.upload(table);
  table_step_ = step;
  has_table_ = true;
}

void SourceTerm::add(int step, DeviceBuffer<Float4>& momentum) {
  if (spread_ != nullptr) spread_->add(step, momentum);
  if (clusters_.empty() || step < first_step_) return;
  step = std::min(step, settled_step_);
  if (!has_table_ || step < table_step_ || step >= table_step_ + rows_) tabulate(step);
  device_.launch(kernels::field, "add_forces", static_cast<int>(points_.size()), step - table_step_, points_, table_,
                 momentum);
}

}  // namespace lehmann
