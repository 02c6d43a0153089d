/// From the products of two fields to the derivatives by the model: the transpose of what wave/point_media.cpp,
/// wave/element_sets.cpp and wave/inertia.cpp do to it.
#pragma once

#include <span>

#include "adjoint/relaxation_filter.hpp"
#include "adjoint/sensitivity.hpp"
#include "wave/element_sets.hpp"
#include "wave/memory_points.hpp"

namespace lehmann {

/// How many kinds of product `sum_strain_products` makes (physics/adjoint_kernels.h).
inline constexpr int fluid_kinds = 1, love_kinds = 6, general_kinds = love_kinds + 21;

struct ElementProducts {
  std::span<const float> strains;  ///< [kind][point]
  ElementValues inertia;           ///< The adjoint acceleration times the forward frame.
  double unit;                     ///< Makes integrals of both, in the misfit's units.
};

/// Fills the element's `points`, and its `stiffness` unless that is empty.
void apply_chain_rule(const Discretization& problem, const RelaxationFilter& filter, const ElementKind& kind,
                      int element, const ElementProducts& products, std::span<PointSensitivity> points,
                      std::span<StiffnessSensitivity> stiffness);

}  // namespace lehmann
