#include "fdtd/plan.hpp"

#include <algorithm>

namespace lehmann::fdtd {
namespace {

std::vector<Box> sheared_cells(const Sources& sources) {
  std::vector<Box> boxes(sources.moments.size());
  std::ranges::transform(sources.moments, boxes.begin(), cells_of_source);
  return boxes;
}

}  // namespace

Plan::Plan(const Problem& to_solve, const Communicator& all_ranks)
    : problem(to_solve),
      ranks(all_ranks),
      medium(problem.model, problem.time_step),
      layout(problem.model, ranks),
      tiling(medium, layout, sheared_cells(problem.sources), ranks),
      layer(medium, ranks) {
  if (ranks.max(tiling.has_solid ? 1 : 0) == 0) layout.arrays = STRESS_ZZ + 1;
  sources = source_terms(problem, layout);
}

Box Plan::mapped() const {
  const Box interior = problem.model.interior();
  return layout.tiled.planes(interior.first[0], interior.end[0]);
}

std::vector<MemoryUse> Plan::memory(std::size_t value_bytes) const {
  const Recording& recording = problem.recording;
  const double value = value_bytes, in_copies = value * layout.copies;
  double tiles = 0, terms = 0, maps = 0;
  for (const TileList& list : tiling.lists) tiles += list.tiles.size() * sizeof(Tile);
  for (const SourceTerms& list : sources) terms += list.nodes.size() * 12.0 + list.weights.size() * (8 + value);
  for (const Field field : recording.map_fields) {
    if (layout.has(field)) maps += (recording.keeps_rms ? 1 : 0) + (recording.keeps_peaks ? 1 : 0);
  }
  const auto probes = [&](std::size_t cells, std::size_t fields, std::size_t samples) {
    return samples == 0 ? 0 : cells * (sizeof(int) + value * fields * samples_in_batch(samples, cells * fields));
  };
  const auto is_here = [&](const Index& cell) { return layout.slab.contains(cell); };
  const auto sensors = std::ranges::count_if(recording.sensors, is_here);
  const double tables = medium.rows().size() * MATERIAL_COLUMNS + TILE_Z,
               edges = 12 * EDGE_COLUMNS * edge_length(layout.tiled);
  const int partners = (ranks.rank() > 0 ? 1 : 0) + (ranks.rank() < ranks.size() - 1 ? 1 : 0);
  const double halo_arrays = layout.shared_after(Half::stresses).size() + layout.shared_after(Half::velocities).size();
  return {{"fields", in_copies * (layout.copy_stride() + 2 * partners * halo_arrays * halo_planes * layout.plane())},
          {"memory variables", in_copies * (tiling.memory_slots * TILE_CELLS)},
          {"absorbing layer", in_copies * (tiling.layer_slots * TILE_CELLS) + value * edges},
          {"materials", 1.0 * layout.copies * layout.stored().cells() * sizeof(Label) + tiles + value * tables},
          {"maps", value * maps * mapped().cells()},
          {"sources and sensors",
           terms + value * problem.sources.functions.size() +
               probes(sensors, recording.sensor_fields.size(), problem.sensor_steps().size()) +
               probes(layout.slab.cells() / layout.slab.size(2), 3, problem.snapshot_steps().size())}};
}

std::size_t samples_in_batch(std::size_t samples, std::size_t values) {
  constexpr std::size_t batch_values = std::size_t{1} << 24;
  return std::min(samples, std::max<std::size_t>(1, batch_values / std::max<std::size_t>(values, 1)));
}

}  // namespace lehmann::fdtd
