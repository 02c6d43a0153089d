/// An Earth model on one rank's part of the mesh.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/large_vector.hpp"
#include "mesher/mesh.hpp"
#include "mesher/shape.hpp"

namespace lehmann {

/// The medium at a point, at 1 Hz: density [g/cm³], Love's moduli [GPa] about the radius, and 1 / Q in shear.
struct PointModel {
  float density, a, c, l, n, f, loss;
};
PointModel point_model(const Material& material);
/// a + s b
inline PointModel plus_times(const PointModel& a, float s, const PointModel& b) {
  return {a.density + s * b.density, a.a + s * b.a, a.c + s * b.c, a.l + s * b.l, a.n + s * b.n, a.f + s * b.f,
          a.loss + s * b.loss};
}

/// What a general stiffness adds to a PointModel, as in `Stiffness`.
using ExtraStiffness = std::array<float, 21>;

struct LayerModel {
  Symmetry symmetry = Symmetry::isotropic;
  /// All elements have the same values, and only one copy is kept.
  bool uniform = false;
  std::vector<int> elements;          ///< This rank's, ascending.
  LargeVector<PointModel> points;     ///< Element after element.
  LargeVector<ExtraStiffness> extra;  ///< Likewise, for a general stiffness only.
};

struct MeshModel {
  /// Makes room for the values.
  MeshModel(const Mesh& mesh, const EarthModel& earth);

  LargeVector<Shape> shapes;  ///< With topography and ellipticity.
  std::vector<LayerModel> layers;
  std::vector<int> place_in_layer;

  /// Where an element's values start in its layer's arrays.
  [[nodiscard]] std::size_t offset(const Mesh& mesh, std::size_t element) const {
    return layers[mesh.element(element).layer].uniform
               ? 0
               : static_cast<std::size_t>(place_in_layer[element]) * mesh.layer_of(element).points();
  }
  [[nodiscard]] std::span<const PointModel> points(const Mesh& mesh, std::size_t element) const {
    return std::span(layers[mesh.element(element).layer].points)
        .subspan(offset(mesh, element), mesh.layer_of(element).points());
  }
};

/// Whether a layer's elements all have the same values, and the stiffness that they need.
bool is_uniform(const Layer& layer, const EarthModel& earth);
Symmetry symmetry_of(const Layer& layer, const EarthModel& earth);

/// Evaluates the model at every point, and the shape of every element.
MeshModel sample_model(const Mesh& mesh, const EarthModel& earth);

}  // namespace lehmann
