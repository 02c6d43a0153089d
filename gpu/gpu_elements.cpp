#include "gpu/gpu_elements.hpp"

#include <algorithm>
#include <cstring>

#include "base/gll.hpp"
#include "base/parallel.hpp"
#include "runtime/host_words.hpp"

namespace lehmann {
namespace {

namespace portable {
#include "physics/tensors.h"
// This uses the tensors.
#include "physics/element_point.h"
// This uses the point physics.
#include "gpu/compact_storage.h"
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

/// A word of a point's memory, in records that stand as [element][layer of four words][line with memory].
float& memory_word(const ElementKind& kind, std::span<Float4> records, std::size_t point, std::size_t word) {
  const std::size_t side = MEMORY_SIDE(kind.pattern), lines = side * side;
  const std::size_t element = point / kind.memory_points(), level = point % kind.memory_points() / lines;
  word += level * MEMORY_WORDS(kind.medium);
  return (&records[element * memory_records(kind) + word / 4 * lines + point % lines].x)[word % 4];
}

/// One of the four values of one row, from a plain block into a compact one.
void compact_value(const ElementKind& kind, int row, int part, const Float4* plain, Float4* block) {
  const int rows = MATERIAL_ROWS(kind.medium);
  const auto value = [&](int level, int line) { return (&plain[(level * rows + row) * 25 + line].x)[part]; };
  const auto head = [&](int record) -> float& { return (&block[row * (1 + kind.levels) + record].x)[part]; };
  float reach = 0;
  for (int k = 0; k < kind.levels; ++k) {
    float least = value(k, 0), most = least;
    for (int line = 1; line < 25; ++line)
      least = std::min(least, value(k, line)), most = std::max(most, value(k, line));
    head(1 + k) = (least + most) / 2;
    reach = std::max({reach, most - head(1 + k), head(1 + k) - least});
  }
  if (reach < 1e-30F) return;
  head(0) = reach / 32767;
  for (int k = 0; k < kind.levels; ++k) {
    for (int line = 0, half = k * rows + row; line < 25; ++line) {
      const auto units = static_cast<std::int16_t>(std::lrint((value(k, line) - head(1 + k)) / head(0)));
      auto* record =
          reinterpret_cast<std::byte*>(&block[MATERIAL_HEAD(kind.medium, kind.levels) + half / 2 * 25 + line]);
      std::memcpy(record + sizeof units * (4 * (half % 2) + part), &units, sizeof units);
    }
  }
}

LargeVector<Float4> compact_materials(const ElementSet& set) {
  const std::size_t plain_records = 25UL * MATERIAL_ROWS(set.medium) * set.levels;
  const std::size_t records = material_records(set);
  LargeVector<Float4> blocks(set.materials.size() / plain_records * records);
  parallel_for(blocks.size() / records, [&](std::size_t b) {
    std::fill_n(&blocks[b * records], records, Float4{});
    for (int value = 0; value < 4 * MATERIAL_ROWS(set.medium); ++value) {
      compact_value(set, value / 4, value % 4, &set.materials[b * plain_records], &blocks[b * records]);
    }
  });
  return blocks;
}

struct DeviceSet {
  DeviceSet(Device& device, const ElementSet& set)
      : kind(set),
        points(device, set.points, "point numbers"),
        blocks(device, set.blocks, "material"),
        shapes(device, set.shapes, "element shapes"),
        materials(device, compact_materials(set), "material"),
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
    buffers.reserve(sets_.size());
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
      for (int w = 0; w < MEMORY_WORDS(kind.medium); ++w) stored.word[w] = memory_word(kind, records, point, w);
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
      for (int w = 0; w < MEMORY_WORDS(kind.medium); ++w) memory_word(kind, records, point, w) = stored.word[w];
    }
    sets_[set].memory.upload(records, first * memory_records(kind));
  }

 private:
  GpuBackend& device_;
  DeviceBuffer<float> table_;
  std::vector<DeviceSet> sets_;
};

}  // namespace

std::size_t memory_records(const ElementKind& kind) {
  const std::size_t side = MEMORY_SIDE(kind.pattern);
  return side * side * MEMORY_LAYERS(kind.medium, kind.levels - 2 * MEMORY_MARGIN(kind.pattern));
}

std::size_t material_records(const ElementKind& kind) { return MATERIAL_RECORDS(kind.medium, kind.levels); }

std::unique_ptr<ElementForces> GpuBackend::prepare(std::vector<ElementSet> sets) {
  return std::make_unique<GpuElements>(*this, std::move(sets));
}

}  // namespace lehmann
