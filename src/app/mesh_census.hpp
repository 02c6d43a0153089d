/// How many of each thing a mesh has, on all ranks together, from its layers alone.
#pragma once

#include <vector>

#include "formats/run_directory.hpp"
#include "mesher/lattice.hpp"
#include "physics/backend.hpp"

namespace lehmann {

struct MeshCensus {
  MeshCensus(const RunDirectory& run, const MeshSpec& spec, int ranks);

  /// The elements that one kernel computes.
  struct Set {
    ElementKind kind;
    double elements = 0;
    double blocks = 0;         ///< Of material, which the elements of a uniform layer share.
    double packed_blocks = 0;  ///< The same on a CPU, where only equal packs of elements share theirs.
  };

  Layering layering;
  std::vector<Set> sets;  ///< In the order in which they are built.
  std::vector<std::size_t> set_of_layer;
  std::int64_t elements = 0, element_points = 0;
  double points = 0, rim_points = 0;  ///< Those that ranks share count once for each.
  double mantle_elements = 0;
  double model_bytes = 0;  ///< Of the media in a MeshModel.
};

}  // namespace lehmann
