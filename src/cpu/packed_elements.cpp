#include "cpu/packed_elements.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <ranges>

#include "base/parallel.hpp"
#include "cpu/task_graph.hpp"

namespace lehmann {
namespace {

/// Where an element's points, and those of them with memory, go in a pack.
struct PackOrder {
  explicit PackOrder(const ElementKind& kind) : of_point(25UL * kind.levels), of_slot(kind.memory_points()) {
    std::size_t point = 0, remembering = 0;
    for (const auto [j, k, i] : std::views::cartesian_product(std::views::iota(0, 5), std::views::iota(0, kind.levels),
                                                              std::views::iota(0, 5))) {
      of_point[25 * k + 5 * j + i] = point++;
      if (const int slot = kind.memory_slot(i, j, k); slot >= 0) of_slot[slot] = remembering++;
    }
  }
  std::vector<std::size_t> of_point, of_slot;
};

PackBasis pack_basis(const GllBasis& basis) {
  PackBasis packed{};
  for (int i = 0; i < basis.size; ++i) {
    packed.points[i] = static_cast<float>(basis.points[i]);
    packed.weights[i] = static_cast<float>(basis.weights[i]);
    for (int j = 0; j < basis.size; ++j) {
      packed.gradient[i][j] = static_cast<float>(basis.derivative[i][j]);
      packed.divergence[i][j] = static_cast<float>(basis.weights[j] * basis.derivative[j][i] / basis.weights[i]);
    }
  }
  return packed;
}

PackTables pack_tables(const ElementSet& set, const PackOrder& order) {
  PackTables tables{set.medium, set.levels, pack_basis(gll_basis(4)), pack_basis(gll_basis(set.levels - 1))};
  for (int p = 0; p < 25 * set.levels; ++p)
    tables.remembers[order.of_point[p]] = set.memory_slot(p % 5, p / 5 % 5, p / 25) >= 0;
  return tables;
}

template <class T>
T* address_of(const DeviceBuffer<T>& buffer) {
  return static_cast<T*>(buffer.handle());
}

/// One set, transposed so that the lane is the last index.
class PackedSet {
 public:
  PackedSet(Device& device, const ElementSet& set, std::size_t lanes)
      : order_(set), tables_(pack_tables(set, order_)), lanes_(lanes), memory_values_(set.memory_values()) {
    const std::size_t count = (set.size() + lanes - 1) / lanes, points = 25UL * set.levels;
    const std::size_t shape = 3 * SHAPE_RECORDS + SOLIDS, rows = MATERIAL_ROWS(set.medium);
    const std::size_t remembering = set.memory_points(), defects = set.medium == FLUID ? 0 : remembering;
    const std::size_t memory = memory_values_;
    const auto element = [&](std::size_t pack, std::size_t lane) {
      return std::min(pack * lanes + lane, set.size() - 1);
    };

    // Packs whose lanes have the same blocks of material share one copy.
    std::map<std::vector<int>, std::size_t> copies;
    std::vector<std::size_t> copy_of(count), first_with;
    for (std::size_t pack = 0; pack < count; ++pack) {
      std::vector<int> blocks(lanes);
      for (std::size_t lane = 0; lane < lanes; ++lane) blocks[lane] = set.blocks[element(pack, lane)];
      copy_of[pack] = copies.try_emplace(std::move(blocks), copies.size()).first->second;
      if (copy_of[pack] == first_with.size()) first_with.push_back(pack);
    }

    points_ = {device, count * points * lanes, "point numbers"};
    shapes_ = {device, count * shape * lanes, "element shapes"};
    materials_ = {device, copies.size() * points * 4 * rows * lanes, "material"};
    defects_ = {device, copies.size() * defects * lanes, "attenuation"};
    memory_ = {device, count * memory * lanes / 4, "memory variables"};
    packs.resize(count);
    parallel_for(count, [&](std::size_t pack) {
      unsigned* numbers = address_of(points_) + pack * points * lanes;
      float* coefficients = address_of(shapes_) + pack * shape * lanes;
      float* material = address_of(materials_) + copy_of[pack] * points * 4 * rows * lanes;
      float* defect = address_of(defects_) + copy_of[pack] * defects * lanes;
      packs[pack] = {
          &tables_, static_cast<int>(std::min(lanes, set.size() - pack * lanes)), numbers, coefficients, material,
          defect,   static_cast<float*>(memory_.handle()) + pack * memory * lanes};
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const std::size_t e = element(pack, lane), block = set.blocks[e];
        const auto put = [&](float* to, std::size_t first, std::initializer_list<float> values) {
          for (const float value : values) to[first++ * lanes + lane] = value;
        };
        for (std::size_t p = 0; p < points; ++p)
          numbers[order_.of_point[p] * lanes + lane] = 2U * set.points[e * points + p];
        for (std::size_t m = 0; m < SHAPE_RECORDS; ++m) {
          const Float4 record = set.shapes[e * SHAPE_RECORDS + m];
          put(coefficients, 3 * m, {record.x, record.y, record.z});
          if (m < SOLIDS) put(coefficients, shape - SOLIDS + m, {record.w});
        }
        if (first_with[copy_of[pack]] != pack) continue;
        for (std::size_t m = 0; m < points * rows; ++m) {
          const Float4 row = set.materials[block * points * rows + m];
          put(material, 4 * (order_.of_point[m / (25 * rows) * 25 + m % 25] * rows + m / 25 % rows),
              {row.x, row.y, row.z, row.w});
        }
        for (std::size_t m = 0; m < defects; ++m) put(defect, order_.of_slot[m], {set.defects[block * defects + m]});
      }
    });
  }

  DeviceBuffer<Float4>& memory() { return memory_; }

  /// Calls `visit(value, stored)` for each memory variable of the elements from `first` on.
  template <class Value, class Visit>
  void pair_memory(std::size_t first, std::span<Value> values, Visit visit) const {
    const std::size_t each = MEMORY_VALUES(tables_.medium);
    parallel_for(values.size() / memory_values_, [&](std::size_t i) {
      float* stored = packs[(first + i) / lanes_].memory + (first + i) % lanes_;
      for (std::size_t m = 0; m < memory_values_; ++m) {
        visit(values[i * memory_values_ + m], stored[(order_.of_slot[m / each] * each + m % each) * lanes_]);
      }
    });
  }

  std::vector<Pack> packs;

 private:
  PackOrder order_;
  PackTables tables_;
  std::size_t lanes_, memory_values_;
  DeviceBuffer<unsigned> points_;
  DeviceBuffer<float> shapes_, materials_, defects_;
  DeviceBuffer<Float4> memory_;
};

class PackedElements final : public ElementForces {
 public:
  PackedElements(Device& device, ElementLoop loop, std::vector<ElementSet> sets) : loop_(loop) {
    std::size_t packs = 0;
    for (const ElementSet& set : sets) packs += set.size() / loop.lanes;
    // Longer tasks find more of their points in the cache; shorter ones keep more threads busy.
    const std::size_t longest = std::clamp<std::size_t>(packs / 256, 1, 8);
    std::multimap<int, std::span<const Pack>> by_place;
    for (ElementSet& set : sets) {
      const std::span<const Pack> all = sets_.emplace_back(device, set, loop.lanes).packs;
      for (std::size_t first = 0; first < all.size(); first += longest) {
        by_place.emplace(set.elements[first * loop.lanes], all.subspan(first, std::min(longest, all.size() - first)));
      }
      set = {};
    }
    std::vector<std::vector<int>> corners;
    for (const auto& [place, task] : by_place) corners.push_back(corners_of(tasks_.emplace_back(task)));
    graph_.emplace(corners);
  }

  void add(const StepConstants& step, const DeviceBuffer<Float4>& displacement,
           DeviceBuffer<Float4>& momentum) override {
    graph_->run([&](int task, int likely) {
      for (const Pack& pack : tasks_[task]) {
        const Pack& next = &pack == &tasks_[task].back() ? tasks_[likely].front() : *(&pack + 1);
        loop_.add_forces(pack, next, step, address_of(displacement), address_of(momentum));
      }
    });
  }

  std::vector<DeviceBuffer<Float4>*> memory() override {
    std::vector<DeviceBuffer<Float4>*> buffers;
    buffers.reserve(sets_.size());
    for (PackedSet& set : sets_) buffers.push_back(&set.memory());
    return buffers;
  }

  void read_memory(std::size_t set, std::size_t first, std::span<float> values) const override {
    sets_[set].pair_memory(first, values, [](float& value, float stored) { value = stored; });
  }

  void write_memory(std::size_t set, std::size_t first, std::span<const float> values) override {
    sets_[set].pair_memory(first, values, [](float value, float& stored) { stored = value; });
  }

 private:
  /// Elements that share any point share a corner.
  [[nodiscard]] std::vector<int> corners_of(std::span<const Pack> packs) const {
    std::vector<int> corners;
    for (const Pack& pack : packs) {
      const std::ptrdiff_t levels = pack.tables->levels;
      for (const std::ptrdiff_t row : {0L, levels - 1, 4 * levels, 5 * levels - 1}) {
        for (const int end : {0, 4}) {
          const unsigned* numbers = pack.points + (5 * row + end) * loop_.lanes;
          corners.insert(corners.end(), numbers, numbers + pack.filled);
        }
      }
    }
    std::ranges::sort(corners);
    corners.erase(std::ranges::unique(corners).begin(), corners.end());
    return corners;
  }

  ElementLoop loop_;
  std::deque<PackedSet> sets_;
  std::vector<std::span<const Pack>> tasks_;
  std::optional<TaskGraph> graph_;
};

}  // namespace

std::unique_ptr<ElementForces> pack_elements(Device& device, ElementLoop loop, std::vector<ElementSet> sets) {
  return std::make_unique<PackedElements>(device, loop, std::move(sets));
}

}  // namespace lehmann
