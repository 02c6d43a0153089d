#include "gpu/gpu_elements.hpp"

#include <algorithm>
#include <cstring>

#include "base/gll.hpp"
#include "runtime/host_words.hpp"

namespace lehmann {
namespace {

namespace portable {
#include "physics/tensors.h"
// This uses the tensors.
#include "physics/element_point.h"
// This uses the point physics.
#include "gpu/compact_memory.h"
}  // namespace portable

/// For each of the five points across an element: the row of the derivative matrix, turned so that it starts on the
/// diagonal, then the point and its weight.
std::vector<float> line_table() {
  const GllBasis& basis = gll_basis(4);
  std::vector<float> table;
  for (int i = 0; i < 5; ++i) {
    for (int m = 0; m < 5; ++m) table.push_back(static_cast<float>(basis.derivative[i][(i + m) % 5]));
    table.insert(table.end(), {static_cast<float>(basis.points[i]), static_cast<float>(basis.weights[i]), 0});
  }
  return table;
}

/// Of an element.
std::size_t memory_records(const ElementKind& kind) {
  return std::size_t{1} * kind.memory_points() * MEMORY_ROWS(kind.medium);
}

/// Of a point's row of memory. Records stand as [element][level with memory][row][point of the level].
std::size_t memory_record(const ElementKind& kind, std::size_t point, std::size_t row) {
  const std::size_t side = MEMORY_SIDE(kind.pattern), square = side * side;
  return (point / square * MEMORY_ROWS(kind.medium) + row) * square + point % square;
}

struct DeviceSet {
  DeviceSet(Device& device, const ElementSet& set)
      : kind(set),
        points(device, set.points, "point numbers"),
        blocks(device, set.blocks, "material"),
        shapes(device, set.shapes, "element shapes"),
        materials(device, set.materials, "material"),
        memory(device, set.size() * memory_records(set), "memory variables"),
        defects(device, set.defects, "attenuation") {
    const GllBasis& basis = gll_basis(set.levels - 1);
    std::copy_n(basis.points.begin(), 5, upward.points);
    std::copy_n(basis.weights.begin(), 5, upward.weights);
    for (int k = 0; k < 5; ++k) std::copy_n(basis.derivative[k].begin(), 5, upward.derivative[k]);
  }

  ElementKind kind;
  VerticalBasis upward{};
  DeviceBuffer<int> points, blocks;
  DeviceBuffer<Float4> shapes, materials, memory;
  DeviceBuffer<float> defects;
};

class GpuElements final : public ElementForces {
 public:
  GpuElements(GpuBackend& device, std::vector<ElementSet> sets)
      : device_(device), table_(device, line_table(), "basis") {
    for (ElementSet& set : sets) {
      sets_.emplace_back(device, set);
      set = {};
    }
  }

  void add(const StepConstants& step, const DeviceBuffer<Float4>& displacement,
           DeviceBuffer<Float4>& momentum) override {
    for (const DeviceSet& set : sets_) {
      const int count = static_cast<int>(set.blocks.size());
      const auto run = [&](const auto&... arguments) {
        device_.run_elements(set.kind, count, std::array{Device::argument(arguments)...}, &set != sets_.data());
      };
      run(count, set.upward, step, table_, set.points, set.shapes, set.blocks, set.materials, set.defects, set.memory,
          displacement, momentum);
      device_.check("element_forces");
    }
  }

  std::vector<DeviceBuffer<Float4>*> memory() override {
    std::vector<DeviceBuffer<Float4>*> buffers;
    for (DeviceSet& set : sets_) buffers.push_back(&set.memory);
    return buffers;
  }

  void read_memory(std::size_t set, std::size_t first, std::span<float> values) const override {
    const ElementKind& kind = sets_[set].kind;
    LargeVector<Float4> records(values.size() / kind.memory_values() * memory_records(kind));
    sets_[set].memory.download(records, first * memory_records(kind));
    const std::size_t width = MEMORY_VALUES(kind.medium);
    for (std::size_t point = 0; point < values.size() / width; ++point) {
      portable::CompactMemory stored{};
      for (std::size_t row = 0; row < MEMORY_ROWS(kind.medium); ++row) {
        std::memcpy(&stored.word[4 * row], &records[memory_record(kind, point, row)], sizeof(Float4));
      }
      std::copy_n(portable::expanded(kind.medium, stored).value, width, &values[point * width]);
    }
  }

  void write_memory(std::size_t set, std::size_t first, std::span<const float> values) override {
    const ElementKind& kind = sets_[set].kind;
    LargeVector<Float4> records(values.size() / kind.memory_values() * memory_records(kind), Float4{});
    const std::size_t width = MEMORY_VALUES(kind.medium);
    for (std::size_t point = 0; point < values.size() / width; ++point) {
      portable::PointMemory memory{};
      std::copy_n(&values[point * width], width, memory.value);
      const portable::CompactMemory stored = portable::compacted(kind.medium, memory);
      for (std::size_t row = 0; row < MEMORY_ROWS(kind.medium); ++row) {
        std::memcpy(&records[memory_record(kind, point, row)], &stored.word[4 * row], sizeof(Float4));
      }
    }
    sets_[set].memory.upload(records, first * memory_records(kind));
  }

 private:
  GpuBackend& device_;
  DeviceBuffer<float> table_;
  std::vector<DeviceSet> sets_;
};

}  // namespace

std::unique_ptr<ElementForces> GpuBackend::prepare(std::vector<ElementSet> sets) {
  return std::make_unique<GpuElements>(*this, std::move(sets));
}

}  // namespace lehmann
