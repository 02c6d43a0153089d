/// Puts sources and receivers into the mesh, and expresses the field there by the points of one element.
#pragma once

#include <span>
#include <vector>

#include "base/communicator.hpp"
#include "wave/element_sets.hpp"

namespace lehmann {

/// A site further from the mesh than this [km] is outside it.
inline constexpr double site_tolerance = 5;

struct PlacedSite {
  int index;  ///< In the list that was placed.
  int element;
  Vec3 reference;
};

struct Placement {
  std::vector<PlacedSite> own;  ///< Those in this rank's elements, in their order.
  /// For each site, on all ranks, its distance [km] from where it was put; infinite if it is outside the mesh.
  std::vector<double> misses;
};

/// All ranks take part.
Placement place_sites(const Discretization& problem, std::span<const Site> sites, const Communicator& ranks);

/// The weights that give the displacement at a site from that of its element's points.
std::vector<double> value_weights(const Discretization& problem, const PlacedSite& site);

/// The force on each of the element's points from a moment tensor at the site. By reciprocity, these are also the
/// weights that give  moment : strain.
///
/// In an averaged layer the strain is not that of the true medium, but the horizontal strain and the traction on a
/// horizontal plane are. The vertical strains are therefore taken from these and the true local moduli.
std::vector<Vec3> moment_weights(const Discretization& problem, const PlacedSite& site, const Mat3& moment);

/// Forces on some of this rank's points, which may be named more than once.
struct Load {
  std::vector<int> points;
  std::vector<Vec3> forces;
};

/// This rank's part of a source, in the units of its force, or of its moment per km.
///
/// A force acts through `value_weights`, so it is exactly reciprocal to a receiver. A moment acts through the
/// polynomials of the 8 x 8 nearest lines of points instead of one element's 5 x 5: a wave is far more accurate at the
/// points than its derivative is between them, and at 2.3 elements a wavelength this cuts the error of the radiated
/// amplitude from 1% to 0.16%. It thus agrees with `moment_weights` only to the accuracy of the mesh.
Load source_load(const Discretization& problem, const Site& site, const Mat3& moment, Vec3 force);

/// How this rank's part of a source's load [N] changes if it becomes `moved`, which lies close by. The source keeps its
/// layer and its lines of points, whose choice would make the load jump.
Load source_load_change(const Discretization& problem, const Source& source, const Source& moved);

/// The force that is reciprocal to a receiver's component, if this rank records it.
Load receiver_load(const Discretization& problem, const Site& site, Vec3 axis);

}  // namespace lehmann
