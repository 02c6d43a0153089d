#include "wave/source_term.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <unordered_map>

#include "base/parallel.hpp"

namespace lehmann {

SourceTerm::SourceTerm(Device& device, const Discretization& problem, std::span<const Source> sources,
                       const TimeWarp& warp, double scale)
    : device_(device), first_step_(warp.last_step()), settled_step_(std::numeric_limits<int>::min()) {
  std::vector<Term> terms(sources.size());
  std::vector<std::vector<int>> loaded(sources.size());
  parallel_for(
      sources.size(),
      [&](std::size_t s) {
        const auto& [x, y, z] = sources[s].moment;
        Load load = source_load(problem, sources[s].site, {metre * x, metre * y, metre * z}, sources[s].force);
        if (load.points.empty()) return;
        loaded[s] = std::move(load.points);
        terms[s].history = warp.warp_source(sources[s].history);
        for (const Vec3& force : load.forces) {
          for (int c = 0; c < 3; ++c) terms[s].forces.push_back(static_cast<float>(newton / scale * force[c]));
        }
      },
      4);

  std::map<std::vector<int>, std::size_t> cluster_on;
  std::unordered_map<int, int> column_of_point;
  std::vector<int> points;
  for (std::size_t s = 0; s < sources.size(); ++s) {
    if (terms[s].history.values.empty()) continue;
    first_step_ = std::min(first_step_, terms[s].history.first);
    settled_step_ = std::max(settled_step_, terms[s].history.last());
    const auto [entry, fresh] = cluster_on.try_emplace(std::move(loaded[s]), clusters_.size());
    if (fresh) {
      Cluster& cluster = clusters_.emplace_back();
      for (const int point : entry->first) {
        const auto [column, unseen] = column_of_point.try_emplace(point, static_cast<int>(points.size()));
        if (unseen) points.push_back(point);
        cluster.columns.push_back(column->second);
      }
    }
    clusters_[entry->second].terms.push_back(std::move(terms[s]));
  }
  if (points.empty()) return;
  rows_ = static_cast<int>(std::clamp<std::size_t>((1 << 21) / points.size(), 1, 256));
  points_ = {device, points, "sources"};
  table_ = {device, rows_ * points.size(), "sources"};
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
  if (clusters_.empty() || step < first_step_) return;
  step = std::min(step, settled_step_);
  if (!has_table_ || step >= table_step_ + rows_) tabulate(step);
  device_.launch("add_forces", static_cast<int>(points_.size()), step - table_step_, points_, table_, momentum);
}

}  // namespace lehmann
