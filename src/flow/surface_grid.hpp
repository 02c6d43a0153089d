/// The whole surface of the shell, as cells of nine nodes: the cubed sphere of the wave solver, or a region between two
/// colatitudes and two longitudes. It has only two dimensions, so every rank holds all of it.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "flow/problem.hpp"
#include "mesher/lattice.hpp"

namespace lehmann::flow {

struct SurfaceCell {
  int face = 0;
  std::array<int, 2> at{};
  std::array<int, 9> nodes{};  ///< The first direction fastest.
};

struct CellPoint {
  int cell = 0;
  std::array<double, 2> at{};  ///< From -1 to 1.

  /// The weight of one of the cell's nodes in a value there.
  [[nodiscard]] double shape(int node) const;
};

class SurfaceGrid {
 public:
  /// A region has the domain's nodes. The globe has 25/32 as many, which quadratic elements more than make up for.
  explicit SurfaceGrid(const Domain& domain);
  /// How many cells that gives along each direction of a face.
  static std::array<int, 2> cell_counts(const Domain& domain);

  /// With half the cells along each direction, or along the finer one if they differ much. The two need not be nested.
  [[nodiscard]] std::optional<SurfaceGrid> coarser() const;

  /// A region may have only one cell across, and be narrow. Its coarser grids then stand for flow that does not vary
  /// across it, and are widened so that their cells are not thin. This is that direction in such a grid, and else -1.
  [[nodiscard]] int slice() const { return slice_; }

  [[nodiscard]] bool is_global() const { return is_global_; }
  /// The cells' edges along a direction of any face: from 0 to 1 on the globe, and the angles in a region.
  [[nodiscard]] const std::vector<double>& edges(int direction) const { return edges_[direction]; }
  [[nodiscard]] int cells_along(int direction) const { return static_cast<int>(edges_[direction].size()) - 1; }
  /// Along a Hilbert curve, so that any run of them is compact.
  [[nodiscard]] const std::vector<SurfaceCell>& cells() const { return cells_; }
  [[nodiscard]] int cell_at(int face, int first, int second) const;

  /// The nodes, in the order in which the cells first name them.
  [[nodiscard]] const std::vector<Vec3>& directions() const { return directions_; }
  /// Whether a cell's node lies on a wall across this direction.
  [[nodiscard]] bool is_on_wall(const SurfaceCell& cell, int node, int direction) const;

  /// Nothing outside a region.
  [[nodiscard]] std::optional<CellPoint> find(Vec3 direction) const;

 private:
  SurfaceGrid(bool is_global, std::array<std::vector<double>, 2> edges);

  bool is_global_;
  int slice_ = -1;
  std::array<std::vector<double>, 2> edges_;
  Lattice lattice_;
  std::vector<SurfaceCell> cells_;
  std::vector<int> cell_numbers_;
  std::vector<Vec3> directions_;
};

/// The colatitude, and the longitude within a turn east of a region's western edge.
std::array<double, 2> angles_in_region(Vec3 direction, double west);

/// Which of its cell's three nodes along a direction a node is.
constexpr int place_in_cell(int node, int direction) { return direction == 0 ? node % 3 : node / 3; }

}  // namespace lehmann::flow
