/// Elements laid out for a CPU: one in each SIMD lane.
#pragma once

#include <memory>
#include <vector>

#include "base/gll.hpp"
#include "physics/backend.hpp"

namespace lehmann {

/// One direction of an element.
struct PackBasis {
  float points[5], weights[5], gradient[5][5];
  float divergence[5][5];  ///< The weighted transpose of the gradient, over the point's own weight.
};

/// What all the packs of a set share. It holds plain arrays, because the loops that read it are compiled for other
/// instruction sets and must not share any inline function with the rest of the program.
struct PackTables {
  Medium medium;
  int levels;
  PackBasis across, upward;
  bool remembers[125];  ///< Of each point, in a pack's order.
};

/// As many elements as a vector has lanes. The last index of every array is the lane. Points come in the order in which
/// they are worked on, so that each array is one stream: xi fastest, then zeta, then eta.
struct Pack {
  const PackTables* tables;
  int filled;              ///< The lanes past these repeat the last element.
  const unsigned* points;  ///< [point]; twice its number, because an address can be scaled by 8 but not by 16.
  const float* shape;      ///< [SHAPE_RECORDS][3], then [SOLIDS]
  const float* material;   ///< [point][4 MATERIAL_ROWS]
  const float* defects;    ///< [point with memory]
  float* memory;           ///< [point with memory][MEMORY_VALUES]
};

/// Meanwhile it has the processor fetch what `next` begins with.
using PackFunction = void(const Pack& pack, const Pack& next, const StepConstants& step, const Float4* displacement,
                          Float4* momentum);
PackFunction add_forces_128, add_forces_256, add_forces_512;

struct ElementLoop {
  int lanes;
  const char* name;
  PackFunction* add_forces;
};

std::unique_ptr<ElementForces> pack_elements(Device& device, ElementLoop loop, std::vector<ElementSet> sets);

}  // namespace lehmann
