/// The mesh's radial structure: where its layers lie, their degree, and where its elements double in width.
#pragma once

#include <array>
#include <vector>

#include "earth/earth_model.hpp"
#include "mesher/mesh_spec.hpp"

namespace lehmann {

enum class LayerKind {
  spherical,
  around_cube,  ///< Between the innermost sphere and the central cube; its radii are those at the middle of a face.
  cube,
};

struct Layer {
  LayerKind kind = LayerKind::spherical;
  double bottom = 0, top = 0;  ///< Undeformed radii [km].
  int shell = 0;               ///< Of the reference model, at the top of the layer.
  bool fluid = false;
  /// The material jumps inside the layer, so its points take averages instead of samples.
  bool averaged = false;
  int radial_degree = 4;  ///< The other two directions always have degree 4.
  /// The width of the elements at the top, in surface elements, along each axis of the cube.
  std::array<int, 3> stride{1, 1, 1};
  /// The axis of the cube along which the elements are twice as wide at the bottom; -1 for none.
  int doubled_axis = -1;

  [[nodiscard]] int levels() const { return radial_degree + 1; }
  [[nodiscard]] int points() const { return 25 * levels(); }
  /// Every element of such a layer has its points at the same radii.
  [[nodiscard]] bool is_plain() const { return kind == LayerKind::spherical && doubled_axis < 0; }
};

struct Layering {
  std::array<int, 3> cells{};      ///< Surface elements along each axis of the cube.
  std::array<double, 3> angles{};  ///< What each axis spans [rad].
  std::array<int, 3> column{};     ///< The stride at the bottom.
  std::vector<Layer> layers;       ///< From the surface down.
  /// A rough stable time step [s], from the layers' sizes alone.
  double step_estimate = 0;

  [[nodiscard]] bool has_cube() const { return layers.back().kind == LayerKind::cube; }
};

/// The layers depend on the spec and the reference model only.
Layering design_layering(const MeshSpec& spec, const EarthModel& earth);

}  // namespace lehmann
