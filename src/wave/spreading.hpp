/// Spreads a source over the points of the mesh.
#pragma once

#include <vector>

#include "wave/placement.hpp"

namespace lehmann {

/// The force on each of the element's points from a moment tensor at the site. By reciprocity, these are also the
/// weights that give  moment : strain.
///
/// In an averaged layer the strain is not that of the true medium, but the horizontal strain and the traction on a
/// horizontal plane are. The vertical strains are therefore taken from these and the true local moduli.
std::vector<Vec3> moment_weights(const Discretization& problem, const PlacedSite& site, const Mat3& moment);

/// This rank's part of a source, in the units of its force, or of its moment per km.
///
/// A force acts through `value_weights`, so it is exactly reciprocal to a receiver. A moment acts through the
/// 10 x 10 nearest lines of points instead of one element's 5 x 5, since a wave is far more accurate at the points than
/// its derivative is between them. It thus agrees with `moment_weights` only to the accuracy of the mesh. It changes
/// smoothly as the site moves sideways, except from chunk to chunk and within a doubling layer, where the points form
/// no grid.
Load source_load(const Discretization& problem, const Site& site, const Mat3& moment, Vec3 force);

/// How this rank's part of a source's load [N] changes if it becomes `moved`, which lies close by. The source keeps its
/// element, whose choice could make the load jump.
Load source_load_change(const Discretization& problem, const Source& source, const Source& moved);

}  // namespace lehmann
