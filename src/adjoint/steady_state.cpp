#include "adjoint/steady_state.hpp"

#include <algorithm>
#include <cmath>

namespace lehmann {

std::vector<AdjointSource> SteadyState::delayed(std::span<const AdjointSource> sources, double shortest_period) const {
  std::vector<AdjointSource> result(sources.begin(), sources.end());
  for (AdjointSource& source : result) {
    TimeGrid& grid = source.grid;
    const auto repeat = static_cast<int>(std::lround(length / grid.interval));
    const int added =
        repeat > grid.samples ? 0 : std::min(repeat, static_cast<int>(8 * shortest_period / grid.interval));
    grid = {grid.time(-added) + delay(), grid.interval, grid.samples + added};
    for (std::vector<float>& force : source.force) {
      if (force.empty() || added == 0) continue;
      const std::vector<float> before(force.begin() + repeat - added, force.begin() + repeat);
      force.insert(force.begin(), before.begin(), before.end());
    }
  }
  return result;
}

// The time warp spreads frequencies apart by 1 / cos(omega dt / 2), so they cancel in a time that is shorter by as
// much.
SteadyWindow::SteadyWindow(const SteadyState& state, double time_step, double shortest_period, double latest)
    : reach_(1.5 * shortest_period),
      fall_(std::min(state.record.end(), latest - shortest_period)),
      rise_(fall_ - state.length * std::sqrt(1 - std::pow(state.frequency * time_step / 2, 2))) {}

double SteadyWindow::weight(double time) const {
  return roll_off(time - fall_, -reach_, reach_) - roll_off(time - rise_, -reach_, reach_);
}

}  // namespace lehmann
