/// The peaks of memory that a run will reach, stage by stage. docs/scaling.md compares them with measured ones.
#pragma once

#include "app/mesh_census.hpp"

namespace lehmann {

/// In bytes, of all ranks together.
struct MemoryNeeds {
  /// Of the host, at the peak of a rank with an even share.
  struct Host {
    double even = 0;
    /// What a rank needs beyond that if it also writes or reads a whole slice, as the first `slices` ranks do.
    double for_slice = 0;
  };
  Host mesher, on_cpu, beside_gpu;
  double device = 0;  ///< Of GPUs.
  /// What a kernel run adds to the device or the CPU if there is room to keep the whole forward field.
  double spare_frames = 0;
  int slices = 0;
};

/// What depends on the time loop.
struct LoopSizes {
  double samples = 0, frames = 0;  ///< Of a receiver's record, and of the forward field in a kernel run.
  bool has_checkpoints = false;
};

/// It takes what this process holds now, such as the model's tables, for each of the ranks.
MemoryNeeds estimate_memory(const RunDirectory& run, const MeshCensus& mesh, const LoopSizes& loop, int ranks);

}  // namespace lehmann
