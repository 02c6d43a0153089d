/// All that a rank works out before it needs its device, and so while a GPU's driver starts.
#pragma once

#include <string>
#include <vector>

#include "fdtd/source_terms.hpp"
#include "fdtd/tiling.hpp"

namespace lehmann::fdtd {

struct MemoryUse {
  std::string name;
  double bytes;
};

struct Plan {
  /// It refers to the problem. Every rank takes part.
  Plan(const Problem& to_solve, const Communicator& all_ranks);

  /// What this rank will keep on its device, with values of this many bytes.
  [[nodiscard]] std::vector<MemoryUse> memory(std::size_t value_bytes) const;
  /// Of one copy.
  [[nodiscard]] long pool_size() const { return (tiling.layer_slots + tiling.memory_slots) * TILE_CELLS; }
  /// The planes of the slab that maps cover.
  [[nodiscard]] Box mapped() const;

  const Problem& problem;
  Communicator ranks;
  Medium medium;
  Layout layout;
  Tiling tiling;
  AbsorbingLayer layer;
  std::vector<SourceTerms> sources;
};

/// How many samples of this many values each a device gathers before it hands them over.
std::size_t samples_in_batch(std::size_t samples, std::size_t values);

}  // namespace lehmann::fdtd
