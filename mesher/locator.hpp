/// Finds the element that holds a source or a receiver.
#pragma once

#include <optional>

#include "mesher/mesh.hpp"
#include "mesher/shape.hpp"

namespace lehmann {

struct Location {
  Element element;
  Vec3 reference;   ///< xi, eta and zeta.
  double miss = 0;  ///< The distance [km] from the place asked for, which may be outside the mesh.
};

/// The place at a depth [km] below the mesh's own surface, or the nearest one in its solid spherical layers. Nothing
/// if the direction misses the mesh by more than `reach` km. A place on an interface belongs to the deeper side.
/// It needs no rank's part, so all ranks agree.
std::optional<Location> locate(const Lattice& lattice, const EarthModel& earth, Vec3 direction, double depth,
                               double reach);

/// Elements of one layer, side by side, whose points form one grid.
struct Patch {
  std::array<int, 2> size{1, 1};  ///< Along xi and eta.
  std::vector<Element> elements;  ///< xi fastest.
  /// A place in it. xi and eta run on from the first element, by 2 for each further one.
  Vec3 reference;
};

/// The element of a location that was found in this direction, and those around it as far as they form a grid: not in
/// a doubling layer, and not across the edge of a chunk.
Patch patch_around(const Lattice& lattice, const Location& location, Vec3 direction, double reach);
/// A direction that passes through the element.
Vec3 direction_through(const Lattice& lattice, const Element& element);

/// Whether a place in this direction can be in this rank's part: a quick test before `locate`.
bool may_hold(const Mesh& mesh, Vec3 direction, double reach);
/// The element's index in this rank's part, if it is there.
std::optional<int> index_of(const Mesh& mesh, const Element& element, Vec3 direction, double reach);

}  // namespace lehmann
