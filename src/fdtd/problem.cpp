#include "fdtd/problem.hpp"

#include <algorithm>
#include <cmath>

#include "fdtd/records.hpp"
#include "fdtd/stable_step.hpp"

namespace lehmann::fdtd {

Box Model::interior() const {
  Box box = grid().grown(-boundary.thickness, -boundary.thickness);
  if (boundary.has_free_surface) box.end[2] = cells[2];
  return box;
}

int Model::most_ranks() const { return rounded_up(cells[0], TILE_X) / TILE_X; }

Box Model::slab(int rank, int ranks) const {
  const auto start = [&](std::int64_t of) { return static_cast<int>(of * most_ranks() / ranks) * TILE_X; };
  return grid().planes(start(rank), start(rank + 1));
}

Box Model::cells_needed(const Communicator& ranks) const {
  const int margin = std::max(boundary.thickness + 1, step_search_reach);
  return slab(ranks).grown(margin, margin).within(grid());
}

std::vector<int> Problem::sensor_steps() const {
  std::vector<int> found;
  for (std::int64_t n = recording.first_step; n < steps; n += recording.every) found.push_back(static_cast<int>(n));
  return found;
}

std::vector<int> Problem::snapshot_steps() const {
  std::vector<int> found;
  if (recording.snapshot_interval <= 0) return found;
  const auto interval_of = [&](int step) { return std::floor(step * time_step / recording.snapshot_interval); };
  for (int step = 1; step < steps; ++step) {
    if (interval_of(step) > interval_of(step - 1)) found.push_back(step);
  }
  return found;
}

std::vector<double> Problem::times_of(const std::vector<int>& some_steps) const {
  std::vector<double> times(some_steps.size());
  std::ranges::transform(some_steps, times.begin(), [&](int step) { return step * time_step; });
  return times;
}

}  // namespace lehmann::fdtd
