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

}  // namespace lehmann
