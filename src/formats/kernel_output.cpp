#include "formats/kernel_output.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "base/gll.hpp"
#include "base/parallel.hpp"
#include "formats/kernel_sets.hpp"
#include "formats/mesh_output.hpp"

namespace lehmann {
namespace {

/// A file that every slice has.
struct KernelFile {
  SliceRegion region;
  std::string name;
  std::size_t values_per_element;
  std::function<void(std::size_t element, std::span<float> values)> fill;  ///< The values are zero before.
};

/// Of point `index` of an element with this radial degree.
Vec3 reference_position(std::size_t index, int radial_degree) {
  const PointValues& across = gll_basis(highest_degree).points;
  return {across[index % 5], across[index / 5 % 5], gll_basis(radial_degree).points[index / 25]};
}

/// Evaluates a formula at the element's own points, and carries it to the slice's by the element's polynomials. Its
/// integral against any change of the model that the element can hold then stays as it is, but for the quadrature.
void fill_kernel(const KernelFormula& formula, const RunDirectory& run, const Mesh& mesh, const MeshModel& model,
                 const Sensitivity& sensitivity, std::size_t element, std::span<float> values) {
  const int radial_degree = mesh.layer_of(element).radial_degree;
  std::array<PointValues, 5> weights{};  // [level of the slice][own level]
  for (int k = 0; k < 5; ++k) weights[k] = gll_basis(radial_degree).values_at(gll_basis(highest_degree).points[k]);
  const std::span<const PointModel> medium = model.points(mesh, element);
  const std::optional<Shape> sphere =
      formula.needs_reference ? std::optional(undeformed_shape(mesh.lattice, mesh.element(element))) : std::nullopt;
  for (std::size_t i = 0; i < medium.size(); ++i) {
    const std::size_t at = sensitivity.starts[element] + i;
    KernelPoint point{medium[i], sensitivity.points[at],
                      sensitivity.stiffness.empty() ? nullptr : &sensitivity.stiffness[at], 0};
    if (sphere) {
      const double radius = norm(sphere->at(reference_position(i, radial_degree)).position);
      point.reference_shear = reference_shear_modulus(run.model.earth.reference(), mesh.layer_of(element), radius);
    }
    for (int component = 0; component < formula.components; ++component) {
      const double value = formula.value(point, component);
      for (std::size_t k = 0; k < 5; ++k) {
        values[(25 * k + i % 25) * formula.components + component] += static_cast<float>(weights[k][i / 25] * value);
      }
    }
  }
}

/// The product over the sources of  1 - exp(-distance² / width²),  in the undeformed sphere. The width is that of a
/// surface element of SPECFEM3D_GLOBE's mesh.
void fill_source_mask(const RunDirectory& run, const Mesh& mesh, std::size_t element, std::span<float> values) {
  const double radius = run.model.earth.reference().radius();
  const double width = radius * std::max(run.mesh.width_xi / run.mesh.nex_xi, run.mesh.width_eta / run.mesh.nex_eta);
  const Shape shape = undeformed_shape(mesh.lattice, mesh.element(element));
  const Frame middle = shape.at({});
  const double reach = 5 * width + norm(middle.tangents[0]) + norm(middle.tangents[1]) + norm(middle.tangents[2]);
  std::fill(values.begin(), values.end(), 1);
  for (const Source& source : run.sources) {
    const Vec3 position = (radius - source.site.depth) * source.site.direction;
    if (norm(position - middle.position) > reach) continue;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Vec3 offset = (shape.at(reference_position(i, highest_degree)).position - position) / width;
      values[i] *= static_cast<float>(-std::expm1(-dot(offset, offset)));
    }
  }
}

std::vector<KernelFile> kernel_files(const RunDirectory& run, const Mesh& mesh, const MeshModel& model,
                                     const Sensitivity& sensitivity) {
  std::vector<SliceRegion> regions = slice_regions(mesh.lattice);
  regions.erase(std::unique(regions.begin(), regions.end()), regions.end());
  std::vector<KernelFile> files;
  for (const SliceRegion region : regions) {
    for (const KernelFormula& formula : kernel_formulas(run.parameters, region)) {
      files.push_back({region, std::string(formula.name) + "_kernel", slice_points_per_element * formula.components,
                       [&, formula](std::size_t element, std::span<float> values) {
                         fill_kernel(formula, run, mesh, model, sensitivity, element, values);
                       }});
    }
  }
  if (run.parameters.flag("SAVE_SOURCE_MASK")) {
    files.push_back(
        {SliceRegion::crust_and_mantle, "mask_source", slice_points_per_element,
         [&](std::size_t element, std::span<float> values) { fill_source_mask(run, mesh, element, values); }});
  }
  return files;
}

/// A run of the elements' common order.
struct ElementRun {
  std::int64_t begin, end;

  [[nodiscard]] ElementRun within(const ElementRun& other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  [[nodiscard]] bool is_empty() const { return begin >= end; }
};

/// Both the slices and the ranks' parts are runs of that order. A slice is written by the rank that has its first
/// element, so each rank has at most one piece to send, and one slice to complete with what it receives.
class SliceWriters {
 public:
  SliceWriters(const Mesh& mesh, int slices, const Communicator& ranks)
      : slice_starts_(slices + 1), rank_starts_(ranks.size() + 1) {
    for (int slice = ranks.rank(); slice < slices; slice += ranks.size()) {
      slice_starts_[slice] = static_cast<double>(Partition(mesh.lattice, slice, slices).first_element);
    }
    rank_starts_[ranks.rank()] = static_cast<double>(mesh.partition.first_element);
    for (std::vector<double>* starts : {&slice_starts_, &rank_starts_}) {
      ranks.sum(*starts);
      starts->back() = static_cast<double>(mesh.partition.total_elements);
    }
  }

  [[nodiscard]] ElementRun part(int slice, int rank) const {
    return run_of(slice_starts_, slice).within(run_of(rank_starts_, rank));
  }
  [[nodiscard]] int writer(int slice) const {
    const auto next = std::upper_bound(rank_starts_.begin(), rank_starts_.end() - 1, slice_starts_[slice]);
    return static_cast<int>(next - rank_starts_.begin()) - 1;
  }

 private:
  static ElementRun run_of(const std::vector<double>& starts, int index) {
    return {static_cast<std::int64_t>(starts[index]), static_cast<std::int64_t>(starts[index + 1])};
  }

  std::vector<double> slice_starts_, rank_starts_;
};

/// A file's values for some of this rank's elements, as one list for each layer: slices hold them layer after layer.
using LayerValues = std::vector<std::vector<float>>;

LayerValues tabulate_kernel(const KernelFile& file, const Mesh& mesh, const MeshModel& model, const ElementRun& part) {
  const std::vector<SliceRegion> regions = slice_regions(mesh.lattice);
  LayerValues layers(regions.size());
  for (std::size_t layer = 0; layer < layers.size() && !part.is_empty(); ++layer) {
    if (regions[layer] != file.region) continue;
    const std::vector<int>& own = model.layers[layer].elements;
    const auto from = [&](std::int64_t number) {
      return std::lower_bound(own.begin(), own.end(), number - mesh.partition.first_element);
    };
    const std::span elements(from(part.begin), from(part.end));
    layers[layer].resize(elements.size() * file.values_per_element);
    parallel_for(elements.size(), [&](std::size_t i) {
      file.fill(elements[i], std::span(layers[layer]).subspan(i * file.values_per_element, file.values_per_element));
    });
  }
  return layers;
}

void append_received(const std::vector<std::byte>& message, std::vector<float>& values) {
  const auto* first = reinterpret_cast<const float*>(message.data());
  values.insert(values.end(), first, first + message.size() / sizeof(float));
}

/// Sends this rank's piece of another's slice, and returns the others' pieces of its own last one, by file.
std::vector<LayerValues> swap_slice_pieces(const std::vector<KernelFile>& files, const Mesh& mesh,
                                           const MeshModel& model, const SliceWriters& writers, int slices,
                                           const Communicator& ranks) {
  std::vector<LayerValues> received(files.size(), LayerValues(model.layers.size()));
  for (int slice = 0; slice < slices; ++slice) {
    const int writer = writers.writer(slice);
    if (writer == ranks.rank()) {
      for (int rank = writer + 1; rank < ranks.size(); ++rank) {
        if (writers.part(slice, rank).is_empty()) continue;
        for (LayerValues& layers : received) {
          for (std::vector<float>& values : layers) append_received(ranks.receive(rank), values);
        }
      }
    } else if (const ElementRun part = writers.part(slice, ranks.rank()); !part.is_empty()) {
      // All of it is ready before the first message, or each rank would wait for those before it to compute.
      std::vector<LayerValues> piece;
      piece.reserve(files.size());
      for (const KernelFile& file : files) piece.push_back(tabulate_kernel(file, mesh, model, part));
      for (const LayerValues& layers : piece) {
        for (const std::vector<float>& values : layers) ranks.send(writer, std::as_bytes(std::span(values)));
      }
    }
  }
  return received;
}

}  // namespace

std::filesystem::path kernel_folder(const RunDirectory& run) {
  return (run.path / run.parameters.text("LOCAL_TMP_PATH")).lexically_normal();
}

void write_kernels(const RunDirectory& run, const Mesh& mesh, const MeshModel& model, const Sensitivity& sensitivity,
                   const Communicator& ranks) {
  const int slices = slice_count(run.parameters);
  const std::vector<KernelFile> files = kernel_files(run, mesh, model, sensitivity);
  const SliceWriters writers(mesh, slices, ranks);
  const std::vector<LayerValues> received = swap_slice_pieces(files, mesh, model, writers, slices, ranks);

  create_directories(kernel_folder(run));
  for (int slice = 0; slice < slices; ++slice) {
    if (writers.writer(slice) != ranks.rank()) continue;
    const bool is_last = slice + 1 == slices || writers.writer(slice + 1) != ranks.rank();
    for (std::size_t f = 0; f < files.size(); ++f) {
      const LayerValues own = tabulate_kernel(files[f], mesh, model, writers.part(slice, ranks.rank()));
      std::vector<float> values;
      for (std::size_t layer = 0; layer < own.size(); ++layer) {
        values.insert(values.end(), own[layer].begin(), own[layer].end());
        if (is_last) values.insert(values.end(), received[f][layer].begin(), received[f][layer].end());
      }
      SliceFiles{kernel_folder(run), slice, files[f].region}.write_values(files[f].name, values);
    }
  }
}

}  // namespace lehmann
