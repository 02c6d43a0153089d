#include "earth/grid_axis.hpp"

#include <algorithm>
#include <cmath>

#include "base/units.hpp"

namespace lehmann {

GridAxis::GridAxis(std::vector<double> nodes) : nodes_(std::move(nodes)) {}

GridAxis GridAxis::regular(double first, double step, int count) {
  std::vector<double> nodes(count);
  for (int i = 0; i < count; ++i) nodes[i] = first + i * step;
  return GridAxis(std::move(nodes));
}

double GridAxis::position(double x) const {
  if (x <= nodes_.front()) return 0;
  if (x >= nodes_.back()) return size() - 1;
  int below =
      std::min(static_cast<int>((x - nodes_.front()) / mean_step()), size() - 2);  // right if the axis is regular
  if (x < nodes_[below] || x >= nodes_[below + 1]) {
    below = static_cast<int>(std::ranges::upper_bound(nodes_, x) - nodes_.begin()) - 1;
  }
  return below + (x - nodes_[below]) / (nodes_[below + 1] - nodes_[below]);
}

double GridAxis::excess(double x) const { return std::max({nodes_.front() - x, x - nodes_.back(), 0.0}); }

MapAxes::MapAxes(GridAxis latitudes, GridAxis longitudes)
    : latitudes_(std::move(latitudes)),
      longitudes_(std::move(longitudes)),
      wraps_(longitudes_.mean_step() * (columns() + 0.5) > 2 * pi),
      reaches_south_(latitudes_.excess(-pi / 2) < 1.5 * latitudes_.mean_step()),
      reaches_north_(latitudes_.excess(pi / 2) < 1.5 * latitudes_.mean_step()) {}

MapAxes::Position MapAxes::position(double latitude, double longitude) const {
  const double west = longitudes_.nodes().front(), east = longitudes_.nodes().back();
  const double start = wraps_ ? west : (west + east) / 2 - pi;
  longitude -= 2 * pi * std::floor((longitude - start) / (2 * pi));

  Position found{latitudes_.position(latitude), longitudes_.position(longitude)};
  double sideways = longitudes_.excess(longitude);
  if (wraps_) {
    found.east += sideways / (west + 2 * pi - east);
    sideways = 0;
  }
  const bool in_polar_cap = wraps_ && (found.north == 0 ? reaches_south_ : reaches_north_);
  const double poleward = in_polar_cap ? 0 : latitudes_.excess(latitude);
  if (sideways > 0 || poleward > 0) found.outside = std::hypot(sideways * std::cos(latitude), poleward);
  return found;
}

double cosine_taper(double x) { return x <= 0 ? 1 : x >= 1 ? 0 : (1 + std::cos(pi * x)) / 2; }

}  // namespace lehmann
