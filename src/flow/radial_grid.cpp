#include "flow/radial_grid.hpp"

#include <algorithm>
#include <cmath>

namespace lehmann::flow {
std::vector<double> law_changes(const Rheology& rheology) {
  std::vector<double> radii;
  for (std::size_t i = 0; i + 1 < rheology.layers.size(); ++i) {
    ViscosityLayer below = rheology.layers[i + 1];
    below.bottom = rheology.layers[i].bottom;
    if (below != rheology.layers[i]) radii.push_back(below.bottom);
  }
  return radii;
}

std::vector<double> regraded(const std::vector<double>& edges, int cells) {
  const int given = static_cast<int>(edges.size()) - 1;
  std::vector<double> result(cells + 1);
  for (int i = 0; i <= cells; ++i) {
    const int below = std::min(i * given / cells, given - 1);
    result[i] = std::lerp(edges[below], edges[below + 1], static_cast<double>(i * given - below * cells) / cells);
  }
  return result;
}

Interval find_interval(const std::vector<double>& edges, double x, int first, int last) {
  const auto above = std::upper_bound(edges.begin() + first + 1, edges.begin() + last + 1, x);
  return {static_cast<int>(above - edges.begin()) - 1, 2 * (x - above[-1]) / (above[0] - above[-1]) - 1};
}

RadialGrid::RadialGrid(const Domain& domain, const Rheology& rheology)
    : bounds_(regraded(domain.radii, static_cast<int>(domain.radii.size()) / 2)) {
  std::vector<double> fixed{bounds_.front(), bounds_.back()};
  for (const double radius : law_changes(rheology)) {
    if (radius <= bounds_.front() || radius >= bounds_.back()) continue;
    const auto [layer, at] = find(radius);
    double& nearest = bounds_[layer + (at > 0 ? 1 : 0)];
    if (std::abs(at) > 0.5 && std::ranges::find(fixed, nearest) == fixed.end()) {
      nearest = radius;
    } else if (std::abs(at) < 0.8) {
      bounds_.insert(bounds_.begin() + layer + 1, radius);
    }
    fixed.push_back(radius);
  }
  radii_ = bounds_;
  for (int layer = 0; layer < layers(); ++layer) radii_.push_back((bounds_[layer] + bounds_[layer + 1]) / 2);
  weights_.assign(rows(), 0);
  for (int layer = 0; layer < layers(); ++layer) {
    for (int level = 0; level < 3; ++level) weights_[row(layer, level)] += weight(layer, level);
  }
}

double RadialGrid::weight(int layer, int level) const {
  return node_weights[level] * std::pow(radii_[row(layer, level)], 2) * (bounds_[layer + 1] - bounds_[layer]) / 2;
}

void RadialGrid::add_sheet(double radius, double amount, std::span<double> line) const {
  const auto [layer, at] = find(radius);
  for (int level = 0; level < 3; ++level) {
    line[row(layer, level)] += amount * radius * radius * node_shapes(at)[level] / weights_[row(layer, level)];
  }
}

void RadialGrid::add_profile(const std::function<double(double)>& profile, std::vector<double> breaks,
                             std::span<double> line) const {
  const double low = std::max(breaks.front(), bounds_.front()), high = std::min(breaks.back(), bounds_.back());
  breaks.append_range(bounds_);
  std::erase_if(breaks, [&](double radius) { return radius < low || radius > high; });
  std::ranges::sort(breaks);
  for (std::size_t i = 0; i + 1 < breaks.size(); ++i) {
    const double half = (breaks[i + 1] - breaks[i]) / 2;
    for (int point = -1; point <= 1 && half > 0; ++point) {  // Gauss's rule
      const double radius = breaks[i] + half * (1 + point * std::sqrt(0.6));
      add_sheet(radius, profile(radius) * half * (point == 0 ? 8 : 5) / 9, line);
    }
  }
}

}  // namespace lehmann::flow
