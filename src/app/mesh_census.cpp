#include "app/mesh_census.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "formats/mesh_output.hpp"
#include "wave/reference_loss.hpp"
#include "wave/simulation.hpp"

namespace lehmann {
namespace {

/// Of a layer: the edges of elements along the ranks' borders with each other, and along the cut faces.
struct Borders {
  double between_ranks, cut;
};

Borders borders_of(const Lattice& lattice, int chunks, int layer, int ranks) {
  // A run of a Hilbert curve has a longer border than a square of its area.
  constexpr double raggedness = 1.25;
  const std::array<int, 2> chunk = lattice.chunk_width(0), cell = lattice.cell_width(0, layer);
  const double across = 1.0 * chunk[0] / cell[0], down = 1.0 * chunk[1] / cell[1];
  const double cut = chunks == 6 ? 0 : (chunks == 1 ? 2 : 3) * (across + down);
  const double around_parts = raggedness * 4 * std::sqrt(chunks * across * down * ranks);
  return {ranks == 1 ? 0 : std::max(around_parts - raggedness * cut, 0.0), cut};
}

/// Follows the first columns of the mesh as a CPU packs their elements, and scales up what cannot be shared.
double count_packed_blocks(const Lattice& lattice, const std::vector<int>& layers, const std::vector<bool>& is_shared,
                           double elements, int ranks) {
  constexpr std::size_t lanes = 16;
  constexpr double most_followed = 1 << 16;
  std::set<std::vector<int>> shared;
  std::vector<int> pack;
  double followed = 0, unshared = 0;
  lattice.for_each_column([&](const ElementColumn& column) {
    if (followed > std::min(most_followed, elements / ranks)) return;
    for (const int layer : layers) {
      for (int count = lattice.count_elements(column, layer); count > 0; --count, ++followed) {
        pack.push_back(layer);
        if (pack.size() < lanes) continue;
        if (std::ranges::all_of(pack, [&](int member) { return is_shared[member]; })) {
          shared.insert(pack);
        } else {
          ++unshared;
        }
        pack.clear();
      }
    }
  });
  return lanes * (unshared * elements / std::max(followed, 1.0) + ranks * (static_cast<double>(shared.size()) + 0.5));
}

}  // namespace

MeshCensus::MeshCensus(const RunDirectory& run, const MeshSpec& spec, int ranks)
    : layering(design_layering(spec, run.model.earth)) {
  const EarthModel& earth = run.model.earth;
  const Lattice lattice(spec, layering);
  const std::vector<Layer>& layers = layering.layers;
  const std::vector<std::int64_t> counts = elements_by_layer(lattice);
  const std::vector<SliceRegion> regions = slice_regions(lattice);
  const RimChoice rim = rim_for(run.physics);
  std::vector<bool> is_shared;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const Layer& layer = layers[i];
    const auto count = static_cast<double>(counts[i]);
    elements += counts[i], element_points += counts[i] * layer.points();
    if (regions[i] == SliceRegion::crust_and_mantle) mantle_elements += count;

    const Symmetry symmetry = symmetry_of(layer, earth);
    const double models = is_uniform(layer, earth) ? ranks : count;
    model_bytes +=
        models * layer.points() * (sizeof(PointModel) + (symmetry == Symmetry::general ? sizeof(ExtraStiffness) : 0));
    const double loss = reference_loss(earth.reference(), layer);
    const double in_sponge = run.physics.sponge ? effective_loss(run.physics, -run.physics.sponge->centre, loss) : 0;
    const ElementKind kind = element_kind(layer, symmetry, run.physics, std::max(loss, in_sponge));
    auto set = std::ranges::find_if(sets, [&](const Set& other) { return other.kind == kind; });
    if (set == sets.end()) set = sets.insert(set, {kind});
    set_of_layer.push_back(set - sets.begin());
    is_shared.push_back(is_uniform(layer, earth) && !run.physics.sponge);
    set->elements += count, set->blocks += is_shared.back() ? ranks : count;

    // An element has 16 points of its own on each level but its lowest. Half of those on a border are left over.
    const auto [between_ranks, cut] = borders_of(lattice, spec.chunks, static_cast<int>(i), ranks);
    const double on_edge = 4.0 * layer.radial_degree * (layer.doubled_axis < 0 ? 1 : 2);
    points += 16 * layer.radial_degree * count + on_edge * (between_ranks + cut) / 2;
    rim_points += on_edge * (between_ranks + (rim.cuts ? cut : 0));
    // A medium ends in one more level.
    const std::array<int, 2> chunk = lattice.chunk_width(0), cell = lattice.cell_width(0, static_cast<int>(i));
    const double level = 16.0 * spec.chunks * chunk[0] / cell[0] * chunk[1] / cell[1] + 2 * (between_ranks + cut);
    const bool is_last = i + 1 == layers.size();
    if (i == 0 && rim.surface) rim_points += level;
    if (is_last ? layering.has_cube() : layers[i + 1].fluid == layer.fluid) continue;
    points += level;
    rim_points += (!is_last ? 2 : rim.cuts ? 1 : 0) * level;
  }

  for (std::size_t s = 0; s < sets.size(); ++s) {
    std::vector<int> members;
    for (std::size_t i = 0; i < layers.size(); ++i) {
      if (set_of_layer[i] == s) members.push_back(static_cast<int>(i));
    }
    sets[s].packed_blocks = count_packed_blocks(lattice, members, is_shared, sets[s].elements, ranks);
  }
}

}  // namespace lehmann
