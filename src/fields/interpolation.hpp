/// The values of fields at any place.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "fields/box_tree.hpp"
#include "fields/field_mesh.hpp"

namespace lehmann {

/// A place in a FieldMesh.
struct FieldSite {
  int element = -1;
  Vec3 reference;
  double miss = std::numeric_limits<double>::max();  ///< How far [km] the place asked for is outside the mesh.

  /// But for the rounding of coordinates.
  [[nodiscard]] bool is_inside() const { return miss <= 2e-3; }
  /// The element's polynomial, kept within the range of its values so that a jump inside it cannot overshoot.
  [[nodiscard]] float value_of(std::span<const float> field) const;
};

/// Every member may be called from many threads.
class SiteFinder {
 public:
  /// The mesh has to have elements, and to stay in place.
  explicit SiteFinder(const FieldMesh& mesh);

  /// The site of a position, or the nearest one. It is in the element that holds `beside`, a place close by that tells
  /// which side of an interface is meant. `guess` is an element that may hold that, or -1.
  [[nodiscard]] FieldSite find(Vec3 position, Vec3 beside, int guess = -1) const {
    return continued(nearest(beside, guess), position, beside);
  }
  /// The site of a position in the element of `side`, which is the site of `beside`.
  [[nodiscard]] FieldSite continued(const FieldSite& side, Vec3 position, Vec3 beside) const;
  /// As `find`, away from interfaces. No element further off than `reach` [km] is tried, so a far miss is found
  /// quickly.
  [[nodiscard]] FieldSite nearest(Vec3 position, int guess, double reach = std::numeric_limits<double>::max()) const;

 private:
  [[nodiscard]] FieldSite site_in(int element, Vec3 position, Vec3 start) const;

  const FieldMesh& mesh_;
  std::vector<NumberedBox> elements_;
  std::vector<TreeNode> tree_;
};

/// In km, with a margin for what bulges between the points.
TreeBox element_bounds(const FieldMesh& mesh, std::size_t element);

}  // namespace lehmann
