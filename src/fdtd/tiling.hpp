/// Sorts a slab's tiles by what their cells need, so that each moves only those bytes.
#pragma once

#include <span>
#include <vector>

#include "fdtd/edges.hpp"
#include "fdtd/layout.hpp"
#include "fdtd/medium.hpp"

namespace lehmann::fdtd {

/// The tiles of one launch, in the order of memory. All copies of a superposition share them.
struct TileList {
  Half half;
  bool is_solid;    ///< For velocities: whether any stress that they read can be other than a pressure.
  bool needs_halo;  ///< Whether they read what another rank sends.
  std::vector<Tile> tiles;
};

struct Tiling {
  std::vector<TileList> lists;  ///< None is empty.
  bool has_solid = false;
  long layer_slots = 0, memory_slots = 0;  ///< In the pool, for one copy.

  /// `sheared` are the cells of moment sources, which put shear stress even into a fluid.
  Tiling(const Medium& medium, const Layout& layout, std::span<const Box> sheared, const Communicator& ranks);
};

}  // namespace lehmann::fdtd
