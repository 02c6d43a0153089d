#include "flow/surface.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/gll.hpp"
#include "flow/radial_grid.hpp"

namespace lehmann::flow {

std::array<std::array<int, 2>, 2> cells_over(const SurfaceGrid& coarse, const SurfaceGrid& fine,
                                             const SurfaceCell& cell) {
  std::array<std::array<int, 2>, 2> ranges{};
  for (int d = 0; d < 2; ++d) {
    for (int end = 0; end < 2; ++end) {
      const double inside = std::lerp(fine.edges(d)[cell.at[d]], fine.edges(d)[cell.at[d] + 1], end ? 1 - 1e-6 : 1e-6);
      ranges[d][end] = find_interval(coarse.edges(d), inside, 0, coarse.cells_along(d) - 1).cell;
    }
  }
  return ranges;
}

Surface::Surface(SurfaceGrid grid, const Communicator& ranks) : grid_(std::move(grid)), ranks_(ranks) {
  const std::size_t count = grid_.cells().size();
  for (std::size_t cell = 0; cell < count; ++cell) holders_.push_back({static_cast<int>(cell * ranks.size() / count)});
  take_part();
}

Surface::Surface(SurfaceGrid grid, const Communicator& ranks, Holders holders)
    : grid_(std::move(grid)), ranks_(ranks), holders_(std::move(holders)) {
  take_part();
}

std::optional<Surface> Surface::coarser() const {
  std::optional<SurfaceGrid> coarse = grid_.coarser();
  if (!coarse) return std::nullopt;
  Holders holders(coarse->cells().size());
  for (std::size_t number = 0; number < holders_.size(); ++number) {
    const SurfaceCell& cell = grid_.cells()[number];
    const auto [first, second] = cells_over(*coarse, grid_, cell);
    for (int j = second[0]; j <= second[1]; ++j) {
      for (int i = first[0]; i <= first[1]; ++i) {
        std::vector<int>& ranks = holders[coarse->cell_at(cell.face, i, j)];
        for (const int rank : holders_[number]) {
          if (std::ranges::find(ranks, rank) == ranks.end()) ranks.push_back(rank);
        }
      }
    }
  }
  return Surface(std::move(*coarse), ranks_, std::move(holders));
}

int Surface::own_cell(int number) const {
  return static_cast<int>(std::ranges::lower_bound(cells_, number) - cells_.begin());
}

void Surface::take_part() {
  std::vector<int> own_nodes(grid_.directions().size(), -1);
  for (std::size_t cell = 0; cell < holders_.size(); ++cell) {
    if (std::ranges::count(holders_[cell], ranks_.rank()) == 0) continue;
    cells_.push_back(static_cast<int>(cell));
    for (const int node : grid_.cells()[cell].nodes) own_nodes[node] = 0;
  }
  for (std::size_t number = 0; number < own_nodes.size(); ++number) {
    if (own_nodes[number] < 0) continue;
    own_nodes[number] = static_cast<int>(nodes_.size());
    const Vec3 up = grid_.directions()[number];
    nodes_.push_back({static_cast<int>(number), south_east_up(latitude_of(up), longitude_of(up))});
  }
  for (const int number : cells_) {
    const SurfaceCell& cell = grid_.cells()[number];
    for (int q = 0; q < 9; ++q) {
      points_.push_back({own_nodes[cell.nodes[q]]});
      nodes_[points_.back().node].on_wall = {grid_.is_on_wall(cell, q, 0), grid_.is_on_wall(cell, q, 1)};
    }
  }
  find_neighbours(own_nodes);
  measure_cells();
}

void Surface::find_neighbours(const std::vector<int>& own_nodes) {
  std::map<int, std::set<int>> shared;
  for (std::size_t cell = 0; cell < holders_.size(); ++cell) {
    for (const int rank : holders_[cell]) {
      for (const int number : grid_.cells()[cell].nodes) {
        if (rank == ranks_.rank() || own_nodes[number] < 0) continue;
        shared[rank].insert(own_nodes[number]);
        if (rank < ranks_.rank()) nodes_[own_nodes[number]].is_owned = false;
      }
    }
  }
  for (const auto& [rank, nodes] : shared) neighbours_.push_back({rank, {nodes.begin(), nodes.end()}});
}

void Surface::measure_cells() {
  const auto& slopes = gll_basis(2).derivative;
  std::vector<double> areas(nodes_.size());
  for (std::size_t i = 0; i < points_.size(); ++i) {
    const auto up = [&](int a, int b) { return nodes_[points_[i / 9 * 9 + a + 3 * b].node].axes[2]; };
    const int a = static_cast<int>(i % 3), b = static_cast<int>(i / 3 % 3);
    Mat3 basis{Vec3{}, Vec3{}, up(a, b)};
    for (int m = 0; m < 3; ++m) basis[0] += slopes[a][m] * up(m, b), basis[1] += slopes[b][m] * up(a, m);
    SurfacePoint& point = points_[i];
    const double jacobian = determinant(basis);
    point.duals = cofactors(basis);
    for (Vec3& dual : point.duals) dual = dual / jacobian;
    point.area = jacobian * node_weights[a] * node_weights[b];
    if (holders_[cells_[i / 9]].front() != ranks_.rank()) continue;
    areas[point.node] += point.area;
    area_ += point.area;
  }
  sum_shared(ranks_, neighbours_, areas, 1);
  for (std::size_t node = 0; node < nodes_.size(); ++node) nodes_[node].area = areas[node];
  area_ = ranks_.sum(area_);
}

}  // namespace lehmann::flow
