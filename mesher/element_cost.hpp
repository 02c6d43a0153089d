/// The work in an element, by which the ranks share the mesh.
#pragma once

#include "mesher/layering.hpp"

namespace lehmann {

/// A solid element takes about twice as long as a fluid one with as many points.
inline int element_cost(const Layer& layer) { return layer.levels() * (layer.fluid ? 1 : 2); }

}  // namespace lehmann
