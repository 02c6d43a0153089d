/// Fields at places that are given as on a map.
#pragma once

#include <span>
#include <vector>

#include "fields/field_mesh.hpp"

namespace lehmann {

struct MapPlace {
  Vec3 direction;
  double depth = 0;  ///< [km] below the top of the mesh there, with its relief and its flattening.
};

/// Each field at each place; NaN outside the mesh. It is quickest if each place is close to the one before.
std::vector<FieldValues> sample_fields(const FieldMesh& mesh, std::span<const FieldValues> fields,
                                       std::span<const MapPlace> places);

}  // namespace lehmann
