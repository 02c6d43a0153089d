/// The points of a mesh, with their places and the volumes that they stand for.
#pragma once

#include <vector>

#include "base/gll.hpp"
#include "mesher/mesh_model.hpp"

namespace lehmann {

struct QuadraturePoint {
  int local;   ///< In its element.
  int number;  ///< In the mesh.
  Frame frame;
  double volume;  ///< [km³]; negative where the element folds.
};

template <class Visit>
void for_each_point(const Mesh& mesh, const Shape& shape, std::size_t element, Visit visit) {
  const GllBasis &across = gll_basis(4), &upward = gll_basis(mesh.layer_of(element).radial_degree);
  for (int line = 0; line < 25; ++line) {
    const ShapeLine through = shape.line(across.points[line % 5], across.points[line / 5]);
    for (int k = 0; k < upward.size; ++k) {
      const Frame frame = through.at(upward.points[k]);
      const double weight = across.weights[line % 5] * across.weights[line / 5] * upward.weights[k];
      const int local = 25 * k + line;
      visit(QuadraturePoint{local, mesh.points(element)[local], frame, weight * determinant(frame.tangents)});
    }
  }
}

inline std::vector<Vec3> point_positions(const Mesh& mesh, const MeshModel& model) {
  std::vector<Vec3> positions(mesh.runs.end);
  for (std::size_t e = 0; e < mesh.size(); ++e) {
    for_each_point(mesh, model.shapes[e], e, [&](const QuadraturePoint& p) { positions[p.number] = p.frame.position; });
  }
  return positions;
}

}  // namespace lehmann
