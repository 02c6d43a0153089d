/// A step of a model against the gradient of a misfit, and what prepares that gradient.
#pragma once

#include <span>

#include "earth/material.hpp"
#include "fields/field_mesh.hpp"

namespace lehmann {

/// K / (|H| / largest + water_level), where `largest` is that of |H| in the whole mesh.
void precondition(std::span<float> kernel, std::span<const float> hessian, double largest, double water_level);

/// m exp(-length K), which keeps m positive. K is the kernel of ln m.
void descend(std::span<float> model, std::span<const float> kernel, double length);

/// The largest |value| between two radii [km].
float largest_between(const FieldMesh& mesh, std::span<const float> values, double bottom, double top);

/// Changes in the logarithms of a medium's parameters.
struct MediumChange {
  double compression = 0;  ///< Of the bulk sound speed, or of the P speeds.
  bool is_of_bulk_speed = true;
  double vsv = 0, vsh = 0, eta = 0;
};

/// The bulk sound speed c gives  vp² = c² + 4 vs² / 3,  vertically and horizontally. Density follows the mean shear
/// speed, as  d ln rho = 0.33 d ln vs.
Material changed(const Material& old, const MediumChange& change);

}  // namespace lehmann
