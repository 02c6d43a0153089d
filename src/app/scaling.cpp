#include "app/scaling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "app/host_memory.hpp"
#include "base/progress.hpp"
#include "mesher/element_cost.hpp"
#include "wave/simulation.hpp"

namespace lehmann {
namespace {

constexpr double launch_seconds = 3e-6;  ///< Measured on an H100.
/// Beside the elements': the halo's two, the points' and the rim's two.
constexpr int other_launches = 5;
// Assumed: each GPU has 100 Gbit/s of InfiniBand, and a message passes through the host at both ends.
constexpr double link_bytes_a_second = 12.5e9, exchange_seconds = 20e-6, message_seconds = 1e-6;

/// No more elements than this are built in all, unless one part has more.
constexpr double most_built = 3e6;
constexpr int most_parts = 24;
/// While a Mesh numbers its points.
constexpr double mesh_bytes_an_element = 1000;

struct RankPart {
  double elements = 0, halo_bytes = 0, neighbours = 0;
  double work = 0, boundary_work = 0;  ///< In standard elements: all, and those that have to precede the messages.
  double launches = 0;

  RankPart(const Mesh& mesh, const MeshCensus& census, double solid_cost)
      : elements(static_cast<double>(mesh.size())), neighbours(static_cast<double>(mesh.neighbours.size())) {
    for (const Neighbour& neighbour : mesh.neighbours)
      halo_bytes += static_cast<double>(neighbour.points.size() * sizeof(Float4));
    std::set<std::pair<std::size_t, bool>> sets;
    for (std::size_t e = 0; e < mesh.size(); ++e) {
      const double cost = solid_cost * element_cost(mesh.layer_of(e));
      work += cost;
      if (mesh.touches_halo[e] != 0) boundary_work += cost;
      sets.emplace(census.set_of_layer[mesh.element(e).layer], mesh.touches_halo[e]);
    }
    launches = static_cast<double>(sets.size()) + other_launches;
  }

  [[nodiscard]] double step_seconds() const {
    const double messages =
        neighbours > 0 ? exchange_seconds + neighbours * message_seconds + halo_bytes / link_bytes_a_second : 0;
    return launches * launch_seconds + boundary_work * gpu_element_step +
           std::max((work - boundary_work) * gpu_element_step, messages);
  }
};

/// The standard elements in one unit of `element_cost`, such that the whole mesh keeps its number of them.
double unit_of_cost(const RunDirectory& run, const MeshCensus& census) {
  const std::vector<std::int64_t> counts = elements_by_layer(Lattice(run.mesh, census.layering));
  double cost = 0;
  for (std::size_t i = 0; i < counts.size(); ++i)
    cost += static_cast<double>(counts[i]) * element_cost(census.layering.layers[i]);
  return static_cast<double>(census.element_points) / points_of_standard_element / cost;
}

}  // namespace

std::string scaling_report(const RunDirectory& run, const Needs& needs) {
  const int ranks = needs.ranks;
  const double share = static_cast<double>(needs.elements) / ranks;
  std::string report =
      fmt::format("Ranks    {}, each with {:.0f} elements, {} on its GPU and {} on its host\n", ranks, share,
                  bytes_text(needs.memory.device / ranks), bytes_text(needs.memory.beside_gpu.even / ranks));
  if (const double extra = needs.memory.beside_gpu.for_slice; extra >= 1e6) {
    report += fmt::format("Slices   take {} more on the host of {} ranks; NPROC_XI and NPROC_ETA divide that\n",
                          bytes_text(extra), std::min(ranks, needs.memory.slices));
  }
  if (share * mesh_bytes_an_element > std::min(node_memory().room, process_memory().room) / 2 ||
      share > 10 * most_built) {
    return report + "Parts    are too large to be built here\n";
  }

  const MeshCensus census(run, run.mesh, ranks);
  const double unit = unit_of_cost(run, census);
  const int count = std::min(ranks, static_cast<int>(std::clamp<double>(most_built / share, 1, most_parts)));
  std::vector<RankPart> parts;
  for (int i = 0; i < count; ++i) {
    // Even steps would meet the same place of every chunk.
    const double within = std::fmod(0.618034 * i, 1.0);
    const int rank = static_cast<int>((i + within) * ranks / count);
    parts.emplace_back(Mesh(run.mesh, run.model.earth, rim_for(run.physics), rank, ranks), census, unit);
  }
  const auto extremes = [&](auto measure) {
    std::vector<double> values(parts.size());
    std::transform(parts.begin(), parts.end(), values.begin(), std::mem_fn(measure));
    const auto [least, most] = std::ranges::minmax_element(values);
    return std::array{*least, *most};
  };
  const double even_work = static_cast<double>(needs.element_points) / points_of_standard_element / ranks;
  const std::array halo = extremes(&RankPart::halo_bytes);
  const double step = extremes(&RankPart::step_seconds)[1];
  return report +
         fmt::format("Parts    {} built: {:.0f} elements, and work of at most {:.3f} times the mean\n", count,
                     fmt::join(extremes(&RankPart::elements), " to "), extremes(&RankPart::work)[1] / even_work) +
         fmt::format("Halos    {:.0f} to {:.0f} kB a step, to {:.0f} neighbours\n", halo[0] / 1e3, halo[1] / 1e3,
                     fmt::join(extremes(&RankPart::neighbours), " to ")) +
         fmt::format("On H100s about {:.0f} microseconds a step and {} in all, at an efficiency of {:.0f}%\n",
                     1e6 * step, duration_text(step * needs.steps * needs.cost),
                     100 * even_work * gpu_element_step / step);
}

}  // namespace lehmann
