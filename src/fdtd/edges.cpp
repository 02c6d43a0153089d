#include "fdtd/edges.hpp"

namespace lehmann::fdtd {
namespace {

using EdgeRow = std::array<double, EDGE_COLUMNS>;

constexpr EdgeRow inner_row{1.0 / 24, -9.0 / 8, 9.0 / 8, -1.0 / 24, 0, 0, 1};

void absorb(EdgeRow& row, const AbsorbingLayer::Rates& rates, double time_step) {
  const double half_step = (rates.damping + rates.shift) * time_step / 2;
  row[LAYER_DECAY] = (1 - half_step) / (1 + half_step);
  row[LAYER_GAIN] = rates.damping * time_step / 2 / (1 + half_step);
  row[KEPT] = 1 / (1 + rates.friction * time_step);
}

/// Weight n belongs to the value with the index `index + node - 2 + n`. The last cell along the axis is at rest.
void close_at_walls(EdgeRow& row, int index, int node, int cells, bool has_upper_wall) {
  const bool is_narrow = node == FACE ? index == 0 || (has_upper_wall && index == cells - 2) : index == 1;
  if (is_narrow) std::copy_n(std::array{0.0, -1.0, 1.0, 0.0}.begin(), 4, &row[WEIGHTS]);
  if (node == CENTRE && index == 0) std::fill_n(&row[WEIGHTS], 4, 0);
  if (index >= (has_upper_wall ? cells - 1 : cells)) row = {};
}

/// Above the surface, stresses are odd images and velocities even ones, which conserves energy. The shear stresses on
/// it are zero. It passes through the faces of the last cells: Gottschämmer & Olsen (2001), BSSA 91, 617-623.
void fold_at_surface(EdgeRow& row, int index, int node, int cells, Half half) {
  if (index >= cells) return;
  const int first = index + node - 2, last = cells - 1;
  for (int n = 0; n < 4; ++n) {
    if (first + n <= last) continue;
    const int image = (node == FACE ? 2 * last + 1 : 2 * last) - (first + n);
    row[WEIGHTS + image - first] += half == Half::stresses ? row[WEIGHTS + n] : -row[WEIGHTS + n];
    row[WEIGHTS + n] = 0;
  }
  if (half == Half::stresses && node == FACE && index == last) row[KEPT] = 0;
}

}  // namespace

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
        if (has_surface) fold_at_surface(row, index, node, cells, half);
        for (int column = 0; column < EDGE_COLUMNS; ++column) {
          table[((2 * axis + node) * EDGE_COLUMNS + column) * length + index - box.first[axis]] = row[column];
        }
      }
    }
  }
  return table;
}

int edge_axes(const Model& model, const Box& cells) {
  const Box plain = model.interior().within(model.grid().grown(-2, -2));
  int axes = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (cells.first[axis] < plain.first[axis] || cells.end[axis] > plain.end[axis]) axes |= 1 << axis;
  }
  return axes;
}

}  // namespace lehmann::fdtd
