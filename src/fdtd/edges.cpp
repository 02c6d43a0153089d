#include "fdtd/edges.hpp"

namespace lehmann::fdtd {
namespace {

using EdgeRow = std::array<double, EDGE_COLUMNS>;

constexpr EdgeRow inner_row{1.0 / 24, -9.0 / 8, 9.0 / 8, -1.0 / 24, 0, 0, 1};
constexpr std::array<double, 4> narrow_weights{0, -1, 1, 0};
constexpr int surface_reach = 4;  // cells

void absorb(EdgeRow& row, const AbsorbingLayer::Rates& rates, double time_step) {
  const double half_step = (rates.damping + rates.shift) * time_step / 2;
  row[LAYER_DECAY] = (1 - half_step) / (1 + half_step);
  row[LAYER_GAIN] = rates.damping * time_step / 2 / (1 + half_step);
  row[KEPT] = 1 / (1 + rates.friction * time_step);
}

/// Weight n belongs to the value with the index `index + node - 2 + n`. The last cell along the axis is at rest.
void close_at_walls(EdgeRow& row, int index, int node, int cells, bool has_upper_wall) {
  const bool is_narrow = node == FACE ? index == 0 || (has_upper_wall && index == cells - 2) : index == 1;
  if (is_narrow) std::copy_n(narrow_weights.begin(), 4, &row[WEIGHTS]);
  if (node == CENTRE && index == 0) std::fill_n(&row[WEIGHTS], 4, 0);
  if (index >= (has_upper_wall ? cells - 1 : cells)) row = {};
}

/// Of a velocity's derivative, for a node that many cells below the uppermost. Shear on the surface itself is zero.
double strain_weight(int depth, int node, int n) {
  if (depth < node) return 0;
  return depth == node ? narrow_weights[n] : inner_row[WEIGHTS + n];
}

/// Forces take the adjoint of the strains' stencil, which frees the surface of traction and conserves energy.
void close_at_surface(EdgeRow& row, int depth, int node, Half half) {
  if (depth < 0 || depth >= surface_reach) return;
  for (int n = 0; n < 4; ++n) {
    const int other_depth = depth + 2 - node - n, other = node == FACE ? CENTRE : FACE;
    row[WEIGHTS + n] = half == Half::stresses
                           ? strain_weight(depth, node, n)
                           : -strain_weight(other_depth, other, 3 - n) * volume_below_surface(other_depth, other) /
                                 volume_below_surface(depth, node);
  }
  if (half == Half::stresses && node == FACE && depth == 0) row[KEPT] = 0;
}

}  // namespace

double volume_below_surface(int depth, int node) {
  constexpr double volumes[2][2] = {{25.0 / 24, 23.0 / 24}, {5.0 / 12, 13.0 / 12}};
  return depth == 0 || depth == 1 ? volumes[node][depth] : 1;
}

int edge_length(const Box& box) { return rounded_up(std::max({box.size(0), box.size(1), box.size(2)}), TILE_Z); }

std::vector<double> edge_table(const Model& model, const AbsorbingLayer& layer, const Box& box, double time_step,
                               Half half) {
  const std::size_t length = edge_length(box);
  std::vector<double> table(length * 3 * 2 * EDGE_COLUMNS);
  for (int axis = 0; axis < 3; ++axis) {
    const int cells = model.cells[axis];
    const bool has_surface = axis == 2 && model.boundary.has_free_surface;
    for (int index = box.first[axis]; index < box.end[axis]; ++index) {
      for (const int node : {CENTRE, FACE}) {
        EdgeRow row = inner_row;
        absorb(row, layer.rates_at(axis, index + 0.5 * node), time_step);
        close_at_walls(row, index, node, cells, !has_surface);
        if (has_surface) close_at_surface(row, cells - 1 - index, node, half);
        for (int column = 0; column < EDGE_COLUMNS; ++column) {
          table[((2 * axis + node) * EDGE_COLUMNS + column) * length + index - box.first[axis]] = row[column];
        }
      }
    }
  }
  return table;
}

int edge_axes(const Model& model, const Box& cells) {
  Box plain = model.interior().within(model.grid().grown(-2, -2));
  if (model.boundary.has_free_surface) plain.end[2] = model.cells[2] - surface_reach;
  int axes = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (cells.first[axis] < plain.first[axis] || cells.end[axis] > plain.end[axis]) axes |= 1 << axis;
  }
  return axes;
}

}  // namespace lehmann::fdtd
