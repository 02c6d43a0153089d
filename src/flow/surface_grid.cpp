#include "flow/surface_grid.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "flow/radial_grid.hpp"

namespace lehmann::flow {
namespace {

constexpr double slack = 1e-9;  ///< For round-off in an angle.

/// A lattice of one layer under the unit sphere. A region takes only the numbering from it.
Lattice surface_lattice(bool is_global, int first, int second) {
  return {{.chunks = is_global ? 6 : 1},
          {.cells = {first, second, first},
           .angles = {pi / 2, pi / 2, pi / 2},
           .column = {1, 1, 1},
           .layers = {{.bottom = 0.5, .top = 1}}}};
}

std::array<std::vector<double>, 2> edges_of(const Domain& domain) {
  std::array<std::vector<double>, 2> edges;
  for (int d = 0; d < 2; ++d) {
    edges[d] = regraded(domain.is_global() ? std::vector<double>{0, 1} : domain.angles[d],
                        SurfaceGrid::cell_counts(domain)[d]);
  }
  return edges;
}

}  // namespace

std::array<double, 2> angles_in_region(Vec3 direction, double west) {
  const double turns = (longitude_of(direction) - west + slack) / (2 * pi);
  return {pi / 2 - latitude_of(direction), west - slack + 2 * pi * (turns - std::floor(turns))};
}

double CellPoint::shape(int node) const { return node_shapes(at[0])[node % 3] * node_shapes(at[1])[node / 3]; }

std::array<int, 2> SurfaceGrid::cell_counts(const Domain& domain) {
  const int side = std::max((5 * domain.cap_cells + 7) / 8, 2);
  if (domain.is_global()) return {side, side};
  return {static_cast<int>(domain.angles[0].size()) / 2, static_cast<int>(domain.angles[1].size()) / 2};
}

SurfaceGrid::SurfaceGrid(const Domain& domain) : SurfaceGrid(domain.is_global(), edges_of(domain)) {}

SurfaceGrid::SurfaceGrid(bool is_global, std::array<std::vector<double>, 2> edges)
    : is_global_(is_global),
      edges_(std::move(edges)),
      lattice_(surface_lattice(is_global, cells_along(0), cells_along(1))),
      cell_numbers_(static_cast<std::size_t>(is_global ? 6 : 1) * cells_along(0) * cells_along(1)) {
  std::unordered_map<std::int64_t, int> numbers(5 * cell_numbers_.size());
  std::vector<Element> elements;
  lattice_.for_each_column([&](const ElementColumn& column) {
    cell_numbers_[(column.chunk * cells_along(1) + column.cell[1]) * cells_along(0) + column.cell[0]] =
        static_cast<int>(cells_.size());
    SurfaceCell& cell = cells_.emplace_back(SurfaceCell{column.chunk, column.cell});
    elements.clear();
    lattice_.append_elements(column, 0, elements);
    for (int node = 0; node < 9; ++node) {
      // A node lies midway between two corners of the element's top, which may be the same one.
      const int a = node % 3, b = node / 3;
      const Vertex low = elements[0].corners[4 + a / 2 + b / 2 * 2];
      const Vertex high = elements[0].corners[4 + (a + 1) / 2 + (b + 1) / 2 * 2];
      std::int64_t key = 0;
      for (int axis = 0; axis < 3; ++axis) key = key << 16 | (low.at[axis] + high.at[axis]);
      const auto [entry, is_new] = numbers.try_emplace(key, static_cast<int>(directions_.size()));
      cell.nodes[node] = entry->second;
      if (!is_new) continue;
      const auto angle = [&](int d) {
        return std::lerp(edges_[d][cell.at[d]], edges_[d][cell.at[d] + 1], place_in_cell(node, d) / 2.0);
      };
      directions_.push_back(is_global_ ? lattice_.position(low, high) : direction_at(pi / 2 - angle(0), angle(1)));
    }
  });
}

std::optional<SurfaceGrid> SurfaceGrid::coarser() const {
  if (std::max(cells_along(0), cells_along(1)) <= 2) return std::nullopt;
  constexpr double widest = 0.6;  // a parabola does not follow an arc of much more than twice that
  const double colatitude = (edges_[0].front() + edges_[0].back()) / 2;
  const std::array<double, 2> lengths{1, is_global_ ? 1 : std::sin(colatitude)};  // of a radian
  const auto angle = [](const std::vector<double>& edges) {
    return (edges.back() - edges.front()) / static_cast<double>(edges.size() - 1);
  };
  std::array<double, 2> widths{};
  for (int d = 0; d < 2; ++d)
    widths[d] = d != slice_ && angle(edges_[d]) < widest ? angle(edges_[d]) * lengths[d] : unlimited;
  const double narrowest = std::min(widths[0], widths[1]);
  if (narrowest == unlimited) return std::nullopt;

  std::array<std::vector<double>, 2> edges = edges_;
  int slice = slice_;
  for (int d = 0; d < 2; ++d) {
    if (widths[d] >= 1.5 * narrowest) continue;
    if (cells_along(d) == 1) slice = d;
    edges[d] = regraded(edges_[d], (cells_along(d) + 1) / 2);
  }
  if (slice >= 0) {
    const double middle = (edges[slice].front() + edges[slice].back()) / 2;
    const double most = slice == 0 ? std::min({widest, colatitude, pi - colatitude}) : 2 * widest;
    const double width = std::min(2 * angle(edges[1 - slice]) * lengths[1 - slice] / lengths[slice], most);
    edges[slice] = {middle - width / 2, middle + width / 2};
  }
  SurfaceGrid grid(is_global_, std::move(edges));
  grid.slice_ = slice;
  return grid;
}

int SurfaceGrid::cell_at(int face, int first, int second) const {
  return cell_numbers_[(face * cells_along(1) + second) * cells_along(0) + first];
}

bool SurfaceGrid::is_on_wall(const SurfaceCell& cell, int node, int direction) const {
  if (direction == slice_) return true;
  return !is_global_ && (2 * cell.at[direction] + place_in_cell(node, direction)) % (2 * cells_along(direction)) == 0;
}

std::optional<CellPoint> SurfaceGrid::find(Vec3 direction) const {
  ChunkPoint point;
  if (is_global_) {
    point = lattice_.find(direction, 1).value();
    for (double& place : point.at) place /= cells_along(0);
  } else {
    point.at = angles_in_region(direction, edges_[1].front());
  }
  std::array<Interval, 2> found{};
  for (int d = 0; d < 2; ++d) {
    if (point.at[d] < edges_[d].front() - slack || point.at[d] > edges_[d].back() + slack) return std::nullopt;
    found[d] = find_interval(edges_[d], point.at[d], 0, cells_along(d) - 1);
  }
  return CellPoint{cell_at(point.chunk, found[0].cell, found[1].cell), {found[0].at, found[1].at}};
}

}  // namespace lehmann::flow
