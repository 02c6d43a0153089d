/// The step that a model's interfaces allow. A face between a light cell and a stiff one has the first's buoyancy and
/// the second's stiffness, and can ring faster than any wave in either: ten times faster, between air and water.
///
/// Leapfrog is stable while dt² times the largest eigenvalue of the unrelaxed operator is at most 4. This gives a
/// rigorous upper bound on that eigenvalue, which is exact for a uniform medium.
#pragma once

#include "fdtd/problem.hpp"

namespace lehmann::fdtd {

/// How many planes beyond its slab a rank looks.
inline constexpr int step_search_reach = 24;

/// `step` [s], which is within the uniform limit, or a shorter one if that has to be: for the labels as they were
/// given. Every rank takes part.
double step_for_labels(const Model& model, double step, const Communicator& ranks);

/// The same, for what the absorbing layer and a superposition make of labels that allow `step`.
double step_for_prepared_labels(const Model& model, double step, const Communicator& ranks);

}  // namespace lehmann::fdtd
