#include "formats/kernel_output.hpp"

#include <algorithm>

#include "base/parallel.hpp"
#include "formats/mesh_output.hpp"

namespace lehmann {
namespace {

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
      return std::ranges::lower_bound(own, number - mesh.partition.first_element);
    };
    std::vector<int> elements(from(part.begin), from(part.end));
    if (file.holds) std::erase_if(elements, std::not_fn(file.holds));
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

void write_kernels(const RunDirectory& run, const Mesh& mesh, const MeshModel& model,
                   const std::vector<KernelFile>& files, const Communicator& ranks) {
  const int slices = slice_count(run.parameters);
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
        values.append_range(own[layer]);
        if (is_last) values.append_range(received[f][layer]);
      }
      SliceFiles{kernel_folder(run), slice, files[f].region}.write_values(files[f].name, values);
    }
  }
}

}  // namespace lehmann
