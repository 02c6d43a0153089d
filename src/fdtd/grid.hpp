/// Boxes of cells, and values on them. Indices are [i, j, k] = [x, y, z] from 0, and k is the fastest in memory.
/// Unlike the rest of Lehmann, this folder is in SI units.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "base/large_vector.hpp"

namespace lehmann::fdtd {

using Index = std::array<int, 3>;

struct Box {
  Index first{}, end{};

  [[nodiscard]] int size(int axis) const { return std::max(0, end[axis] - first[axis]); }
  [[nodiscard]] std::size_t cells() const { return std::size_t{1} * size(0) * size(1) * size(2); }
  [[nodiscard]] bool contains(const Index& cell) const {
    const auto within = [&](int axis) { return cell[axis] >= first[axis] && cell[axis] < end[axis]; };
    return within(0) && within(1) && within(2);
  }
  /// A cell's place among the box's.
  [[nodiscard]] std::size_t offset(const Index& cell) const {
    return (static_cast<std::size_t>(cell[0] - first[0]) * size(1) + cell[1] - first[1]) * size(2) + cell[2] - first[2];
  }
  [[nodiscard]] Index cell_at(std::size_t offset) const {
    const std::size_t row = offset / size(2);
    return {first[0] + static_cast<int>(row / size(1)), first[1] + static_cast<int>(row % size(1)),
            first[2] + static_cast<int>(offset % size(2))};
  }
  [[nodiscard]] Box grown(int below, int above) const {
    return {{first[0] - below, first[1] - below, first[2] - below}, {end[0] + above, end[1] + above, end[2] + above}};
  }
  [[nodiscard]] Box within(const Box& other) const {
    Box shared;
    for (int axis = 0; axis < 3; ++axis) {
      shared.first[axis] = std::max(first[axis], other.first[axis]);
      shared.end[axis] = std::min(end[axis], other.end[axis]);
    }
    return shared;
  }
  /// Its cells with `first_i` <= i < `end_i`.
  [[nodiscard]] Box planes(int first_i, int end_i) const {
    return within({{first_i, first[1], first[2]}, {end_i, end[1], end[2]}});
  }
  bool operator==(const Box&) const = default;

  /// Calls `visit(cell)` for each, in the order of memory.
  template <class Visit>
  void for_each(Visit visit) const {
    for (int i = first[0]; i < end[0]; ++i) {
      for (int j = first[1]; j < end[1]; ++j) {
        for (int k = first[2]; k < end[2]; ++k) visit(Index{i, j, k});
      }
    }
  }
};

template <class T>
struct Volume {
  Box box;
  LargeVector<T> values;

  Volume() = default;
  /// Not initialised.
  explicit Volume(const Box& covered) : box(covered), values(covered.cells()) {}

  [[nodiscard]] T& operator[](const Index& cell) { return values[box.offset(cell)]; }
  [[nodiscard]] const T& operator[](const Index& cell) const { return values[box.offset(cell)]; }
};

constexpr int rounded_up(int count, int unit) { return (count + unit - 1) / unit * unit; }

}  // namespace lehmann::fdtd
