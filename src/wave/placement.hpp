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

/// Forces on some of this rank's points, which may be named more than once.
struct Load {
  std::vector<int> points;
  std::vector<Vec3> forces;
};

/// The force that is reciprocal to a receiver's component, if this rank records it.
Load receiver_load(const Discretization& problem, const Site& site, Vec3 axis);

}  // namespace lehmann
