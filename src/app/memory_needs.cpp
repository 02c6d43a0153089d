#include "app/memory_needs.hpp"

#include <algorithm>

#include "app/host_memory.hpp"
#include "app/kernel_budget.hpp"
#include "formats/adjoint_keys.hpp"
#include "formats/noise_field_file.hpp"
#include "formats/slices.hpp"
#include "gpu/gpu_elements.hpp"
#include "wave/simulation.hpp"

namespace lehmann {
namespace {

/// What NVIDIA's driver and a context hold on the host, as measured with an H100.
constexpr double driver_bytes = 230e6;
/// The code and the small buffers that come into use after the input is read.
constexpr double late_bytes = 5e6;

/// One set of elements in each of its forms.
struct SetBytes {
  double plain;         ///< ElementSet, from which the two others are made.
  double packed;        ///< On a CPU.
  double compact;       ///< On a GPU.
  double compact_copy;  ///< Its material, on the way there.

  explicit SetBytes(const MeshCensus::Set& set) {
    const ElementKind& kind = set.kind;
    const double points = 25.0 * kind.levels;
    const double defects = kind.medium == FLUID ? 0 : kind.memory_points() * sizeof(float);
    const double block = points * MATERIAL_ROWS(kind.medium) * sizeof(Float4) + defects;
    const double geometry = (points + 1) * sizeof(int) + SHAPE_RECORDS * sizeof(Float4);
    plain = set.elements * (geometry + sizeof(int)) + set.blocks * block;
    packed = set.elements * sizeof(float) * (points + (3 * SHAPE_RECORDS + SOLIDS) + kind.memory_values()) +
             set.packed_blocks * block;
    compact_copy = set.blocks * static_cast<double>(material_records(kind) * sizeof(Float4));
    compact = set.elements * (geometry + static_cast<double>(memory_records(kind) * sizeof(Float4))) +
              set.blocks * defects + compact_copy;
  }
};

/// The sets of a whole mesh, which are converted one after the other.
struct SetTotals {
  double packed = 0, compact = 0;
  double while_packing = 0, while_uploading = 0;  ///< The host's peaks.

  explicit SetTotals(const MeshCensus& mesh) {
    double waiting = 0;
    for (const MeshCensus::Set& set : mesh.sets) waiting += SetBytes(set).plain;
    for (const MeshCensus::Set& set : mesh.sets) {
      const SetBytes bytes(set);
      packed += bytes.packed, compact += bytes.compact;
      while_packing = std::max(while_packing, waiting + packed);
      while_uploading = std::max(while_uploading, waiting + bytes.compact_copy);
      waiting -= bytes.plain;
    }
  }
};

/// Mesh and MeshModel.
double mesh_bytes(const MeshCensus& mesh) {
  constexpr double for_element = sizeof(Element) + sizeof(Shape) + sizeof(std::size_t) + 3 * sizeof(int);
  return for_element * static_cast<double>(mesh.elements) + sizeof(int) * static_cast<double>(mesh.element_points) +
         mesh.model_bytes;
}

/// What the rank that has a slice needs for it, where nothing else is at its peak.
double slice_bytes(const RunDirectory& run, const MeshCensus& mesh, int slices, int ranks) {
  // In arrays of one float for each point of crust and mantle.
  constexpr double for_points = 7, for_model = 8, for_kernels = 12;
  const bool has_kernels = makes_kernels(run.parameters), has_model = run.parameters.flag("SAVE_MESH_FILES");
  const double array = mesh.mantle_elements * slice_points_per_element * sizeof(float);
  double bytes = run.model.gll ? for_model * array : 0;
  if (has_kernels || has_model) {
    bytes = std::max(bytes, (has_model ? for_model : for_points) * array + (slices == ranks ? 0 : mesh_bytes(mesh)));
  }
  return std::max(bytes, has_kernels && ranks > slices ? for_kernels * array : 0) / slices;
}

}  // namespace

MemoryNeeds estimate_memory(const RunDirectory& run, const MeshCensus& mesh, const LoopSizes& loop, int ranks) {
  const auto elements = static_cast<double>(mesh.elements), element_points = static_cast<double>(mesh.element_points);
  const SetTotals sets(mesh);
  const double fields = 2 * sizeof(Float4) * mesh.points + (sizeof(RimPoint) + sizeof(Float4)) * mesh.rim_points +
                        StabilityWatch::gauge_bytes * elements;

  const auto receivers = static_cast<double>(run.receivers.size());
  const bool has_strain = run.parameters.flag("SAVE_SEISMOGRAMS_STRAIN");
  const double probes = receivers * (has_strain ? 1 + 3 * Recorder::strains : 1);
  const double block = sizeof(Float4) * std::min(probes * loop.samples, ranks * 0x1p22);
  const double probing = block + probes * (has_strain ? 125 : 25) * (sizeof(int) + sizeof(float));
  const double records =
      block + generating_field_bytes(run) +
      receivers * (Recorder::displacements + (has_strain ? Recorder::strains : 0)) * sizeof(float) * loop.samples;

  const KernelBytes kernels =
      makes_kernels(run.parameters) ? kernel_bytes(run.parameters, element_points, mesh.points) : KernelBytes{};
  const double checkpoint = loop.has_checkpoints ? 36 * mesh.points : 0;
  // In the loop and after it, beside the elements.
  const double on_device = fields + probing + kernels.workspace + kernels.frame;
  const double on_host = records + std::max(kernels.result, checkpoint);

  MemoryNeeds needs{.device = sets.compact + on_device,
                    .spare_frames = kernels.frame * std::max(loop.frames - 1, 0.0),
                    .slices = slice_count(run.parameters)};
  const double held = ranks * (resident_bytes() + late_bytes) + mesh_bytes(mesh);
  const double slice = slice_bytes(run, mesh, needs.slices, ranks);
  const auto host = [&](double peak, double while_slicing) {
    return MemoryNeeds::Host{held + peak, std::max(slice - (peak - while_slicing) / ranks, 0.0)};
  };
  // The table that numbers the points, or a picture's cells.
  needs.mesher = host(elements * (run.parameters.flag("SAVE_MESH_FILES") ? 450 : 0), 0);
  const double inertia = (sizeof(double) + sizeof(Float4)) * mesh.points + 250 * mesh.rim_points;
  needs.on_cpu = host(std::max(fields + std::max(sets.while_packing, inertia), sets.packed + on_device + on_host),
                      sets.packed + fields + records);
  needs.beside_gpu =
      host(ranks * driver_bytes + std::max({sets.while_uploading, inertia, on_host}), ranks * driver_bytes + records);
  return needs;
}

}  // namespace lehmann
