/// What a user asks of a mesh: its extent and its accuracy.
#pragma once

#include "base/units.hpp"
#include "base/vector.hpp"

namespace lehmann {

/// One to six chunks of a cubed sphere. Before `rotation`, chunk 1 is centred on +z with xi along +y and eta along -x;
/// chunk 2 is centred on -y and chunk 3 on -x.
struct MeshSpec {
  int chunks = 6;                                ///< 1, 2, 3 or 6.
  double width_xi = pi / 2, width_eta = pi / 2;  ///< Of a chunk, in radians.
  Mat3 rotation = identity_matrix;               ///< Takes the chunks to their place on the planet.
  /// The accuracy: at least that of a SPECFEM3D_GLOBE mesh with so many elements along the sides of a chunk.
  int nex_xi = 32, nex_eta = 32;
  double cutoff_depth = 0;  ///< Where a regional mesh ends [km]; 0 takes it down to the innermost solid core.
};

}  // namespace lehmann
