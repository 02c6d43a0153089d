#include "app/needs.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "adjoint/kernel_run.hpp"
#include "app/host_memory.hpp"
#include "formats/adjoint_keys.hpp"
#include "formats/slices.hpp"
#include "io/fortran_records.hpp"
#include "wave/bandwidth.hpp"

namespace lehmann {
namespace {

/// The stable step over `Layering::step_estimate`.
constexpr double step_gain = 1.2;

/// The time of a run for kernels over that of its forward run, if all frames fit.
constexpr double kernel_run_cost = 2.5;

/// What is suggested leaves room for the error of the estimate, and for the system.
constexpr double comfortable = 0.85;

/// Also sets the steps.
LoopSizes size_loop(const RunDirectory& run, Needs& needs) {
  if (run.sources.empty()) return {};
  const Parameters& parameters = run.parameters;
  const double period = run.physics.shortest_period;
  const TimeWarp warp(needs.time_step, period, run.output_grid.start, run.output_grid);
  const History history = warp.warp_source(run.sources.front().history);
  needs.steps = warp.last_step() - std::min(0, history.first);
  LoopSizes loop{.samples = needs.steps / warp.record_stride()};
  if (makes_kernels(parameters)) {
    needs.cost = kernel_run_cost;
    const double highest = TimeWarp::source_stop * 2 * pi * needs.time_step / period;
    loop.frames =
        needs.steps / frame_stride(std::min(bandwidth_of(history, highest), highest), needs.time_step, period);
  }
  const double interval = 60 * parameters.number("CHECKPOINT_INTERVAL_IN_MINUTES");
  loop.has_checkpoints = parameters.integer("NUMBER_OF_RUNS") > 1 ||
                         parameters.number("WALL_TIME_LIMIT_IN_MINUTES") > 0 ||
                         (interval > 0 && needs.seconds_on_cores(omp_get_max_threads() * needs.ranks) > interval);
  return loop;
}

Needs needs_of_mesh(const RunDirectory& run, const MeshCensus& mesh, int ranks) {
  Needs needs{ranks, mesh.elements, mesh.element_points, mesh.points};
  needs.time_step =
      std::min(step_gain * mesh.layering.step_estimate, TimeWarp::longest_step * run.physics.shortest_period);
  const LoopSizes loop = size_loop(run, needs);
  needs.memory = estimate_memory(run, mesh, loop, ranks);
  return needs;
}

/// A slice's kernel or model is one Fortran record.
void check_slice_size(const RunDirectory& run, const MeshCensus& mesh) {
  if (!makes_kernels(run.parameters) && !run.parameters.flag("SAVE_MESH_FILES")) return;
  constexpr std::size_t most = longest_record / (slice_points_per_element * sizeof(float));
  const double elements = mesh.mantle_elements / slice_count(run.parameters);
  if (elements <= 0.98 * most) return;
  throw InputError(run.parameters.place("NPROC_XI"),
                   fmt::format("{} gives slices of {:.0f} elements, and their files hold at most {}",
                               run.parameters.statement("NPROC_XI"), elements, most),
                   fmt::format("NPROC_XI and NPROC_ETA of at least {:.0f}",
                               std::ceil(std::sqrt(mesh.mantle_elements / run.mesh.chunks / (0.98 * most)))));
}

/// The memory in which a run is tightest.
struct MemoryUse {
  std::string holder;
  double needed, present;
  double for_slices = 0;  ///< Part of what is needed.

  [[nodiscard]] double ratio() const { return needed / present; }
};

MemoryUse tightest_memory(const Needs& needs, const DeviceChoice& choice, const Communicator& ranks) {
  const MemoryNeeds& memory = needs.memory;
  const bool on_gpu = choice.device && choice.device->is_gpu;
  const MemoryNeeds::Host host = needs.only_meshes ? memory.mesher : on_gpu ? memory.beside_gpu : memory.on_cpu;
  const auto use_of = [&](const MemoryCap& cap, int sharers) {
    const double for_slices = host.for_slice * std::min(sharers, memory.slices);
    return MemoryUse{cap.holder, host.even * sharers / needs.ranks + for_slices, cap.bytes, for_slices};
  };
  std::vector uses{use_of(node_memory(), ranks.ranks_on_node()), use_of(process_memory(), 1)};
  if (on_gpu) {
    uses.push_back({"the " + choice.device->name, memory.device * choice.sharers / needs.ranks,
                    static_cast<double>(choice.device->memory)});
  }
  return *std::ranges::max_element(uses, [](auto& a, auto& b) { return a.ratio() < b.ratio(); });
}

double element_steps(const Needs& needs) {
  return static_cast<double>(needs.element_points) / points_of_standard_element * needs.steps * needs.cost;
}

}  // namespace

double Needs::total(const MemoryNeeds::Host& host) const {
  return host.even + host.for_slice * std::min(ranks, memory.slices);
}
double Needs::seconds_on_gpu() const { return element_steps(*this) * gpu_element_step; }
double Needs::seconds_on_cores(int cores) const { return element_steps(*this) * core_element_step / cores; }

Needs estimate_needs(const RunDirectory& run, int ranks) {
  const MeshCensus mesh(run, run.mesh, ranks);
  check_slice_size(run, mesh);
  return needs_of_mesh(run, mesh, ranks);
}

std::optional<Shortage> find_shortage(const RunDirectory& run, const Needs& needs, const DeviceChoice& choice,
                                      const Communicator& ranks) {
  const MemoryUse use = tightest_memory(needs, choice, ranks);
  if (use.ratio() <= 1) {
    const double numbered = needs.points / needs.ranks / std::numeric_limits<int>::max();
    if (numbered < 1) return std::nullopt;
    return Shortage{fmt::format("NEX {} gives a rank {:.3g} points, and it can number 2^31", run.mesh.nex_xi,
                                needs.points / needs.ranks),
                    fmt::format("{:.0f} ranks or more", std::ceil(needs.ranks * numbered / comfortable))};
  }

  constexpr double least_nex = 16;
  Shortage shortage{fmt::format("NEX {} needs {} of memory on {}, which has {}", run.mesh.nex_xi,
                                bytes_text(use.needed), use.holder, bytes_text(use.present)),
                    fmt::format("{:.0f} times as many nodes or GPUs", std::ceil(use.ratio() / comfortable))};
  if (use.for_slices > 0.1 * use.needed) {
    shortage.remedy += fmt::format(" with NPROC_XI and NPROC_ETA raised, since whole slices take {} of it",
                                   bytes_text(use.for_slices));
  }
  MeshSpec smaller = run.mesh;
  for (double ratio = use.ratio(); ratio > comfortable;) {
    const double factor = std::min(0.97, std::cbrt(comfortable / ratio));
    if (!(factor * std::min(smaller.nex_xi, smaller.nex_eta) >= least_nex)) return shortage;
    for (int* nex : {&smaller.nex_xi, &smaller.nex_eta}) *nex = static_cast<int>(*nex * factor);
    Needs less = needs_of_mesh(run, {run, smaller, needs.ranks}, needs.ranks);
    less.only_meshes = needs.only_meshes;
    ratio = tightest_memory(less, choice, ranks).ratio();
  }
  shortage.remedy += fmt::format(", or NEX_XI = {} and NEX_ETA = {} here", smaller.nex_xi, smaller.nex_eta);
  return shortage;
}

void require_room(const RunDirectory& run, const Needs& needs, const DeviceChoice& choice, const Communicator& ranks) {
  if (const std::optional<Shortage> shortage = find_shortage(run, needs, choice, ranks)) {
    throw InputError(run.parameters.place("NEX_XI"), shortage->fault, shortage->remedy);
  }
}

}  // namespace lehmann
