#include "fdtd/absorbing_layer.hpp"

#include <cmath>

#include "base/units.hpp"

namespace lehmann::fdtd {
namespace {

// Found by trial, as the least that kept noise from growing in soft strata, and in a random bundle of rods.
constexpr double shift_by_frequency = 0.15, shift_by_damping = 0.1, friction_by_damping = 0.05;

/// What one side of the layer holds: 1 for yes, so that ranks can add them up.
struct Side {
  double has_solid = 0;
  std::array<double, 3> solid_begins{}, solid_ends{};  ///< Going up each axis, from or into a fluid.
};

void look_at_side(const Medium& medium, int copy, const Box& cells, int normal, Side& side) {
  const Model& model = medium.model();
  Volume<Label> labels(cells.grown(0, 1));
  medium.fill(copy, labels.box, labels.values);
  const auto is_solid = [&](const Index& cell) {
    const bool is_above_surface = model.boundary.has_free_surface && cell[2] == model.cells[2];
    return !is_above_surface && is_solid_row(medium.rows()[labels[cell]]);
  };
  cells.for_each([&](const Index& cell) {
    if (is_solid(cell)) side.has_solid = 1;
    for (int axis = 0; axis < 3; ++axis) {
      Index next = cell;
      ++next[axis];
      if (axis != normal && is_solid(cell) != is_solid(next))
        (is_solid(next) ? side.solid_begins : side.solid_ends)[axis] = 1;
    }
  });
}

}  // namespace

AbsorbingLayer::AbsorbingLayer(const Medium& medium, const Communicator& ranks) : model_(medium.model()) {
  const Boundary& boundary = model_.boundary;
  double fastest = 0;
  for (const Material& material : model_.materials) fastest = std::max(fastest, material.p.speed);
  deepest_damping_ = 3 * fastest * std::log(1 / boundary.reflection) / (2 * boundary.thickness * model_.spacing);

  for (int n = 0; n < (boundary.has_free_surface ? 5 : 6); ++n) {
    const int normal = n / 2;
    Box outermost = model_.grid();
    outermost.first[normal] = n % 2 == 0 ? 0 : model_.cells[normal] - 1;
    outermost.end[normal] = outermost.first[normal] + 1;
    const Box own = outermost.within(model_.slab(ranks));
    Side side;
    for (int copy = 0; copy < medium.copies() && own.cells() > 0; ++copy) look_at_side(medium, copy, own, normal, side);
    ranks.sum(side.solid_begins);
    ranks.sum(side.solid_ends);
    if (ranks.sum(side.has_solid) > 0) has_solid_ = true;
    for (int axis = 0; axis < 3; ++axis) {
      if (side.solid_begins[axis] > 0 && side.solid_ends[axis] > 0) has_plates_[n] = true;
    }
  }
}

AbsorbingLayer::Rates AbsorbingLayer::rates_at(int axis, double x) const {
  const Box interior = model_.interior();
  const double below = interior.first[axis] - x, above = x - (interior.end[axis] - 0.5);
  const double depth = std::max(below, above) / model_.boundary.thickness;
  if (depth <= 0) return {};
  const double damping = deepest_damping_ * depth * depth;
  return {damping, has_solid_ ? shift_by_frequency * 2 * pi * model_.frequency + shift_by_damping * damping : 0,
          has_plates_[2 * axis + (above > 0 ? 1 : 0)] ? friction_by_damping * damping : 0};
}

}  // namespace lehmann::fdtd
