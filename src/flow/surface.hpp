/// One rank's part of a surface grid, with its geometry.
#pragma once

#include <optional>
#include <vector>

#include "base/communicator.hpp"
#include "flow/surface_grid.hpp"
#include "runtime/halo.hpp"

namespace lehmann::flow {

struct SurfaceNode {
  int number = 0;   ///< In the grid.
  Mat3 axes;        ///< South, east and up.
  double area = 0;  ///< Its share of the solid angle, from all ranks.
  std::array<bool, 2> on_wall{};
  bool is_owned = true;  ///< The lowest of the ranks that hold a node owns it.
};

/// A cell's node as a quadrature point.
struct SurfacePoint {
  int node = 0;
  Mat3 duals;  ///< The basis dual to dn/dxi, dn/deta and the direction n.
  double area = 0;
};

/// The cells of a coarser grid that overlap a cell of a finer one: the first and last along each direction.
std::array<std::array<int, 2>, 2> cells_over(const SurfaceGrid& coarse, const SurfaceGrid& fine,
                                             const SurfaceCell& cell);

class Surface {
 public:
  /// Each rank gets a run of the cells, which may be empty. The nodes that it owns are then a run as well, and come
  /// last among those that it holds.
  Surface(SurfaceGrid grid, const Communicator& ranks);
  /// On a coarser grid a rank holds every cell that overlaps one of its own, so several ranks may hold the same.
  [[nodiscard]] std::optional<Surface> coarser() const;

  [[nodiscard]] const SurfaceGrid& grid() const { return grid_; }
  [[nodiscard]] const Communicator& ranks() const { return ranks_; }
  /// Their numbers in the grid, ascending.
  [[nodiscard]] const std::vector<int>& cells() const { return cells_; }
  /// Where a cell that this rank holds stands among them.
  [[nodiscard]] int own_cell(int number) const;
  [[nodiscard]] const std::vector<SurfaceNode>& nodes() const { return nodes_; }
  /// Nine for each cell.
  [[nodiscard]] const std::vector<SurfacePoint>& points() const { return points_; }
  [[nodiscard]] const std::vector<Neighbour>& neighbours() const { return neighbours_; }
  /// The solid angle of all ranks together.
  [[nodiscard]] double area() const { return area_; }

 private:
  /// For each cell of the grid, the ranks that hold it.
  using Holders = std::vector<std::vector<int>>;
  Surface(SurfaceGrid grid, const Communicator& ranks, Holders holders);
  void take_part();
  void find_neighbours(const std::vector<int>& own_nodes);
  void measure_cells();

  SurfaceGrid grid_;
  Communicator ranks_;
  Holders holders_;
  std::vector<int> cells_;
  std::vector<SurfaceNode> nodes_;
  std::vector<SurfacePoint> points_;
  std::vector<Neighbour> neighbours_;
  double area_ = 0;
};

}  // namespace lehmann::flow
