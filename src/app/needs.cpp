#include "app/needs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/kernel_budget.hpp"
#include "cpu/cpu_backend.hpp"
#include "formats/adjoint_keys.hpp"
#include "formats/noise_field_file.hpp"
#include "wave/simulation.hpp"

namespace lehmann {
namespace {

// Measured times of one step of a standard element, averaged over a globe [s].
constexpr double gpu_element_step = 4.5e-9, core_element_step = 1.2e-6;
/// The stable step over `Layering::step_estimate`.
constexpr double step_gain = 1.2;

/// The time of a run for kernels over that of its forward run, if all frames fit.
constexpr double kernel_run_cost = 2.5;

/// What one layer takes [bytes].
struct LayerBytes {
  double mesh;    ///< Mesh and MeshModel.
  double sets;    ///< ElementSet, first on the host and then on the device.
  double fields;  ///< Displacement, momentum and memory variables.
};

/// An element's other points belong to its neighbours.
double own_points(const Layer& layer) { return 16.0 * layer.radial_degree; }

LayerBytes layer_bytes(const Layer& layer, double elements, const EarthModel& earth, const Physics& physics) {
  const Symmetry symmetry = symmetry_of(layer, earth);
  const double q = earth.reference().shells()[layer.shell].at(layer.top).q_mu;
  const ElementKind kind = element_kind(layer, symmetry, physics, q > 0 ? 1 / q : 0);
  const double points = layer.points(), remembering = kind.memory_points();
  const double models = is_uniform(layer, earth) ? 1 : elements, blocks = physics.sponge ? elements : models;
  const double point_model = sizeof(PointModel) + (symmetry == Symmetry::general ? sizeof(ExtraStiffness) : 0);
  return {
      .mesh = elements * (sizeof(Element) + sizeof(Shape) + (points + 9) * sizeof(int)) + models * points * point_model,
      .sets = elements * (points * sizeof(int) + SHAPE_RECORDS * sizeof(Float4)) +
              blocks * (points * MATERIAL_ROWS(kind.medium) * sizeof(Float4) + remembering * sizeof(float)),
      .fields = elements * (StabilityWatch::gauge_bytes + own_points(layer) * 2 * sizeof(Float4) +
                            remembering * MEMORY_VALUES(kind.medium) * sizeof(float))};
}

Needs needs_of_mesh(const RunDirectory& run, const MeshSpec& spec) {
  const Lattice lattice(spec, design_layering(spec, run.model.earth));
  const std::vector<std::int64_t> counts = elements_by_layer(lattice);
  Needs needs;
  double mesh_points = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const Layer& layer = lattice.layers()[i];
    const LayerBytes bytes = layer_bytes(layer, static_cast<double>(counts[i]), run.model.earth, run.physics);
    needs.elements += counts[i];
    needs.element_points += counts[i] * layer.points();
    mesh_points += static_cast<double>(counts[i]) * own_points(layer);
    needs.host_bytes += bytes.mesh + bytes.sets;
    needs.device_bytes += bytes.sets + bytes.fields;
  }
  const double period = run.physics.shortest_period;
  needs.time_step = std::min(step_gain * lattice.layering().step_estimate, TimeWarp::longest_step * period);
  if (run.sources.empty()) return needs;
  const TimeWarp warp(needs.time_step, period, run.output_grid.start, run.output_grid);
  needs.steps = warp.last_step() - std::min(0, warp.warp_source(run.sources.front().history).first);

  const int channels =
      Recorder::displacements + (run.parameters.flag("SAVE_SEISMOGRAMS_STRAIN") ? Recorder::strains : 0);
  const double samples = needs.steps / warp.record_stride();
  needs.host_bytes += static_cast<double>(run.receivers.size() * channels * sizeof(float)) * samples;
  if (makes_kernels(run.parameters)) {
    const KernelBytes bytes = kernel_bytes(run.parameters, static_cast<double>(needs.element_points), mesh_points);
    needs.device_bytes += bytes.workspace + bytes.frame;
    needs.host_bytes += bytes.result;
    needs.cost = kernel_run_cost;
  }
  return needs;
}

/// The memory in which a run is tightest.
struct MemoryUse {
  std::string holder;
  double needed, present;

  [[nodiscard]] double ratio() const { return needed / present; }
};

MemoryUse tightest_memory(const Needs& needs, const DeviceChoice& choice, const Communicator& ranks) {
  const bool on_gpu = choice.device && choice.device->is_gpu;
  const double host_bytes = needs.host_bytes + (on_gpu ? 0 : needs.device_bytes);
  MemoryUse host{"this machine", host_bytes * ranks.ranks_on_node() / ranks.size(),
                 static_cast<double>(describe_cpu().memory)};
  if (!on_gpu) return host;
  const MemoryUse device{"the " + choice.device->name, needs.device_bytes * choice.sharers / ranks.size(),
                         static_cast<double>(choice.device->memory)};
  return device.ratio() > host.ratio() ? device : host;
}

double element_steps(const Needs& needs) {
  return static_cast<double>(needs.element_points) / points_of_standard_element * needs.steps * needs.cost;
}

}  // namespace

double Needs::seconds_on_gpu() const { return element_steps(*this) * gpu_element_step; }
double Needs::seconds_on_cores(int cores) const { return element_steps(*this) * core_element_step / cores; }

Needs estimate_needs(const RunDirectory& run) {
  Needs needs = needs_of_mesh(run, run.mesh);
  needs.host_bytes += generating_field_bytes(run);
  return needs;
}

std::optional<Shortage> find_shortage(const RunDirectory& run, const Needs& needs, const DeviceChoice& choice,
                                      const Communicator& ranks) {
  const MemoryUse use = tightest_memory(needs, choice, ranks);
  if (use.ratio() <= 1) return std::nullopt;

  // What is suggested leaves room for the error of the estimate, and for the system.
  constexpr double comfortable = 0.85, least_nex = 16;
  Shortage shortage{fmt::format("NEX {} needs {} of memory on {}, which has {}", run.mesh.nex_xi,
                                bytes_text(use.needed), use.holder, bytes_text(use.present)),
                    fmt::format("{:.0f} times as many nodes or GPUs", std::ceil(use.ratio() / comfortable))};
  MeshSpec smaller = run.mesh;
  for (double ratio = use.ratio(); ratio > comfortable;) {
    const double factor = std::min(0.97, std::cbrt(comfortable / ratio));
    if (factor * std::min(smaller.nex_xi, smaller.nex_eta) < least_nex) return shortage;
    for (int* nex : {&smaller.nex_xi, &smaller.nex_eta}) *nex = static_cast<int>(*nex * factor);
    ratio = tightest_memory(needs_of_mesh(run, smaller), choice, ranks).ratio();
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
