#include "fdtd/tiling.hpp"

#include <bit>

#include "base/parallel.hpp"

namespace lehmann::fdtd {
namespace {

/// What the labels in and round a tile ask for, in any copy.
struct Needs {
  Label label = MIXED;
  bool is_solid = false, is_near_solid = false, is_lossy = false;
};

Needs needs_of(const Medium& medium, const Volume<Label>& labels, const Box& tile) {
  const Box read = tile.grown(halo_planes, halo_planes), averaged = tile.grown(0, 1);
  if (const Label label = medium.common_row(labels, read); label != MIXED) {
    const Medium::Row& row = medium.rows()[label];
    return {label, is_solid_row(row), is_solid_row(row), row[P_DEFECT] > 0 || row[S_TAU] > 0};
  }
  Needs needs{medium.common_row(labels, averaged), medium.any_row(labels, tile, is_solid_row)};
  needs.is_near_solid = needs.is_solid || medium.any_row(labels, read, is_solid_row);
  needs.is_lossy = medium.any_row(labels, tile, [](const auto& row) { return row[P_DEFECT] > 0; }) ||
                   (needs.is_solid && medium.any_row(labels, averaged, [](const auto& row) { return row[S_TAU] > 0; }));
  return needs;
}

Needs either(const Needs& a, const Needs& b) {
  return {a.label == b.label ? a.label : MIXED, a.is_solid || b.is_solid, a.is_near_solid || b.is_near_solid,
          a.is_lossy || b.is_lossy};
}

Box cells_of(const Box& tiles) {
  return {{tiles.first[0] * TILE_X, tiles.first[1] * TILE_Y, tiles.first[2] * TILE_Z},
          {tiles.end[0] * TILE_X, tiles.end[1] * TILE_Y, tiles.end[2] * TILE_Z}};
}
Box cells_of(const Index& tile) { return cells_of(Box{tile, tile}.grown(0, 1)); }

Box tiles_over(const Box& cells) {
  const Box up = cells.grown(0, -1);
  return Box{{cells.first[0] / TILE_X, cells.first[1] / TILE_Y, cells.first[2] / TILE_Z},
             {up.end[0] / TILE_X, up.end[1] / TILE_Y, up.end[2] / TILE_Z}}
      .grown(0, 1);
}

Volume<Needs> survey(const Medium& medium, const Box& tiled) {
  Volume<Needs> needs(tiles_over(tiled));
  const auto survey_column = [&](std::size_t column) {
    const Index foot = needs.box.cell_at(column * needs.box.size(2));
    const Box tiles{foot, {foot[0] + 1, foot[1] + 1, needs.box.end[2]}};
    Volume<Label> labels(cells_of(tiles).grown(halo_planes, halo_planes));
    for (int copy = 0; copy < medium.copies(); ++copy) {
      medium.fill(copy, labels.box, labels.values);
      tiles.for_each([&](const Index& tile) {
        const Needs own = needs_of(medium, labels, cells_of(tile));
        needs[tile] = copy == 0 ? own : either(needs[tile], own);
      });
    }
  };
  parallel_for(needs.box.cells() / needs.box.size(2), survey_column, 16);
  return needs;
}

}  // namespace

Tiling::Tiling(const Medium& medium, const Layout& layout, std::span<const Box> sheared, const Communicator& ranks) {
  Volume<Needs> needs = survey(medium, layout.tiled);
  for (const Box& cells : sheared) {
    const Box reached = cells.grown(halo_planes, halo_planes).within(layout.tiled);
    if (reached.cells() > 0) tiles_over(reached).for_each([&](const Index& tile) { needs[tile].is_near_solid = true; });
  }

  for (const Half half : {Half::stresses, Half::velocities}) {
    const std::size_t first_list = lists.size();
    for (int n = 0; n < 4; ++n) lists.push_back({half, n % 2 == 1, n >= 2, {}});
    needs.box.for_each([&](const Index& place) {
      const Box cells = cells_of(place);
      const Needs& need = needs[place];
      const bool is_solid = half == Half::stresses ? need.is_solid : need.is_near_solid;
      const bool is_lossy = half == Half::stresses && need.is_lossy;
      const bool needs_halo = (place[0] == needs.box.first[0] && !ranks.is_root()) ||
                              (place[0] == needs.box.end[0] - 1 && ranks.rank() < ranks.size() - 1);
      const int axes = edge_axes(medium.model(), cells);
      lists[first_list + (is_solid ? 1 : 0) + (needs_halo ? 2 : 0)].tiles.push_back(
          {cells.first[0] - layout.tiled.first[0], cells.first[1], cells.first[2], need.label,
           axes | (is_lossy ? LOSSY : 0), static_cast<int>(layer_slots + memory_slots)});
      layer_slots += std::popcount(static_cast<unsigned>(axes)) * (is_solid ? 3 : 1);
      if (is_lossy) memory_slots += is_solid ? 6 : 1;
      has_solid = has_solid || is_solid;
    });
  }
  std::erase_if(lists, [](const TileList& list) { return list.tiles.empty(); });
}

}  // namespace lehmann::fdtd
