/// Everything diagonal in the equations: the mass of each point, and on the rim the ocean, the absorbing faces and the
/// coupling of fluid and solid.
#pragma once

#include <vector>

#include "wave/element_sets.hpp"

namespace lehmann {

struct Inertia {
  /// Zero displacement, with 1 / mass in w. A fluid point's "mass" is its volume times mobility / c².
  LargeVector<Float4> field_at_rest;
  std::vector<RimPoint> rim;
};

/// All ranks take part.
Inertia assemble_inertia(const Discretization& problem, const Communicator& ranks);

}  // namespace lehmann
