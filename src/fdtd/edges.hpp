/// The boundaries, as tables along each axis. For a node's place they give
///
///   - WEIGHTS, the four of its stencil. They narrow towards the grid's ends and a free surface.
///   - LAYER_DECAY and LAYER_GAIN. They divide a derivative D by the layer's stretch, by the trapezoidal rule:
///     psi' = decay psi + gain D, and D <- D - psi - psi'. Without a shift this equals the split fields of Collino &
///     Tsogka (2001), Geophysics 66, 294-307, in a fraction of their memory.
///   - KEPT, a factor on the node's new value: 0 where it is held at rest.
#pragma once

#include <vector>

#include "fdtd/absorbing_layer.hpp"
#include "fdtd/layout.hpp"

namespace lehmann::fdtd {

/// The volume that a node stands for, in cells, when it lies that many below the uppermost. These are the weights of
/// the midpoint and the trapezoidal rule with their first end corrections. With them the speed of Rayleigh waves is of
/// order 3; images of the stresses would give order 2, and five times the error at 16 cells a wavelength.
double volume_below_surface(int depth, int node);

/// The length of each column of the table for a box.
int edge_length(const Box& box);

/// By axis, CENTRE or FACE, column, and index within `box`, which may reach beyond the grid.
std::vector<double> edge_table(const Model& model, const AbsorbingLayer& layer, const Box& box, double time_step,
                               Half half);

/// A tile's traits: the axes along which some of these cells need the table.
int edge_axes(const Model& model, const Box& cells);

}  // namespace lehmann::fdtd
