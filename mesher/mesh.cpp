#include "mesher/mesh.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <limits>
#include <stdexcept>
#include <tuple>

#include "base/parallel.hpp"

namespace lehmann {
namespace {

// An element has 27 *parts*: 8 vertices, 12 edges, 6 faces and its inside. Part a + 3 b + 9 c is at the low end (0),
// inside (1) or at the high end (2) of each direction. Elements share points only by sharing whole parts, so parts are
// matched, by integers alone, and no coordinate is ever compared.
constexpr int part_count = 27, inside_part = 13;

constexpr std::array<int, 3> part_position(int part) { return {part % 3, part / 3 % 3, part / 9}; }
constexpr int part_of_side(int side) { return inside_part + (side % 2 * 2 - 1) * std::array{1, 3, 9}[side / 2]; }

/// The same number in every element of one medium that has this part: its centre on the lattice, times 8.
std::uint64_t part_key(const Element& element, int part, bool fluid) {
  const auto [a, b, c] = part_position(part);
  std::uint64_t key = fluid ? 1 : 0;
  for (int corner = 0; corner < 8; ++corner) {
    const Vertex& v =
        element.corners[(a + (corner & 1)) / 2 + (b + (corner >> 1 & 1)) / 2 * 2 + (c + corner / 4) / 2 * 4];
    key += static_cast<std::uint64_t>(v.at[0]) << 1 | static_cast<std::uint64_t>(v.at[1]) << 16 |
           static_cast<std::uint64_t>(v.at[2]) << 31 | static_cast<std::uint64_t>(v.level) << 46;
  }
  return key;
}

struct PartPoints {
  std::array<int, 9> local;
  int count = 0;
};

/// The points inside a vertex, edge or face, in an order on which all its elements agree: from its least vertex, first
/// towards the lesser of the next two.
PartPoints part_points(const Element& element, int levels, int part) {
  const std::array<int, 3> position = part_position(part), last{4, 4, levels - 1}, stride{1, 5, 25};
  std::array<int, 2> free{};
  int dimensions = 0, fixed = 0, spanned = 0;
  for (int d = 0; d < 3; ++d) {
    if (position[d] == 1) free[dimensions++] = d, spanned |= 1 << d;
    if (position[d] == 2) fixed |= 1 << d;
  }
  int origin = fixed;
  for (int bits = spanned; bits > 0; bits = (bits - 1) & spanned) {
    if (element.corners[fixed | bits] < element.corners[origin]) origin = fixed | bits;
  }
  if (dimensions == 2 && element.corners[origin ^ 1 << free[1]] < element.corners[origin ^ 1 << free[0]]) {
    std::swap(free[0], free[1]);
  }
  int first = 0;
  for (int d = 0; d < 3; ++d) first += (origin >> d & 1) * last[d] * stride[d];
  std::array<int, 2> step{0, 0}, count{1, 1};
  for (int n = 0; n < dimensions; ++n) {
    step[n] = (origin >> free[n] & 1) != 0 ? -stride[free[n]] : stride[free[n]];
    count[n] = last[free[n]] - 1;
  }
  PartPoints points;
  for (int j = 1; j <= count[1]; ++j) {
    for (int i = 1; i <= count[0]; ++i) points.local[points.count++] = first + i * step[0] + j * step[1];
  }
  return points;
}

int part_of_point(int local, int levels) {
  const auto position = [](int i, int last) { return i == 0 ? 0 : i == last ? 2 : 1; };
  return position(local % 5, 4) + 3 * position(local / 5 % 5, 4) + 9 * position(local / 25, levels - 1);
}

/// A hash table of parts that many threads may fill at once.
class PartTable {
 public:
  struct Entry {
    std::uint64_t key;
    std::uint32_t owner;  ///< element * 27 + part, of the first element that has it.
    bool rim, shared;
  };

  explicit PartTable(std::size_t capacity) : entries_(capacity) {
    parallel_for(capacity, [&](std::size_t i) { entries_[i] = {empty, ~0U, false, false}; }, 1 << 16);
  }

  /// Returns the part's slot.
  std::uint32_t claim(std::uint64_t key, std::uint32_t owner) {
    std::size_t slot = home(key);
    for (std::uint64_t found = empty;; found = empty, slot = next(slot)) {
      if (std::atomic_ref(entries_[slot].key).compare_exchange_strong(found, key) || found == key) break;
    }
    const std::atomic_ref first(entries_[slot].owner);
    for (std::uint32_t seen = first.load(); owner < seen && !first.compare_exchange_weak(seen, owner);) continue;
    return static_cast<std::uint32_t>(slot);
  }

  Entry* find(std::uint64_t key) {
    for (std::size_t slot = home(key); entries_[slot].key != empty; slot = next(slot)) {
      if (entries_[slot].key == key) return &entries_[slot];
    }
    return nullptr;
  }

  Entry& operator[](std::uint32_t slot) { return entries_[slot]; }

 private:
  static constexpr std::uint64_t empty = ~std::uint64_t{0};
  [[nodiscard]] std::size_t home(std::uint64_t key) const {
    return (((key ^ key >> 29) * 0x9E3779B97F4A7C15U) >> 32) * entries_.size() >> 32;
  }
  [[nodiscard]] std::size_t next(std::size_t slot) const { return slot + 1 == entries_.size() ? 0 : slot + 1; }

  LargeVector<Entry> entries_;
};

}  // namespace

/// Numbers the points in the order in which the elements first touch them, which keeps an element's points together
/// in memory.
class PointNumbering {
 public:
  // A large part of a mesh has 7 vertices, edges and faces for each element; a lone element has 26.
  explicit PointNumbering(Mesh& mesh)
      : mesh_(mesh),
        table_(std::min(28 * mesh.size(), 14 * mesh.size() + (1 << 18)) + 1),
        slots_(mesh.size() * part_count) {
    parallel_for(mesh.size(), [&](std::size_t e) {
      for (int part = 0; part < part_count; ++part) {
        const auto owner = static_cast<std::uint32_t>(e * part_count + part);
        if (part != inside_part) slots_[owner] = table_.claim(key(mesh.element(e), part), owner);
      }
    });
  }

  void find_boundaries(RimChoice rim) {
    const std::vector<Layer>& layers = mesh_.lattice.layers();
    for (int e = 0; e < static_cast<int>(mesh_.size()); ++e) {
      const Element& element = mesh_.element(e);
      if (element.corners[4].level == 0 && element.corners[7].level == 0) {
        mesh_.surface.push_back({e, 5});
        if (rim.surface) mark_rim({e, 5});
      }
      for (int side = 0; side < 5 && !mesh_.lattice.layering().has_cube(); ++side) {
        if (!mesh_.lattice.is_cut(corners_of({e, side}))) continue;
        mesh_.cuts.push_back({e, side});
        if (rim.cuts) mark_rim({e, side});
      }
      const std::size_t below = element.layer + 1;
      if (below == layers.size() || layers[below].fluid == layers[element.layer].fluid) continue;
      if (const auto* other = table_.find(part_key(element, part_of_side(4), layers[below].fluid))) {
        const int lower = static_cast<int>(other->owner / part_count);
        mesh_.contacts.push_back({e, lower});
        mark_rim({e, 4});
        mark_rim({lower, 5});
      }
    }
  }

  void find_shared_parts() {
    mesh_.partition.for_each_neighbour(mesh_.lattice, [&](const Element& element, int rank) {
      for (int part = 0; part < part_count; ++part) {
        if (auto* entry = table_.find(key(element, part))) {
          entry->rim = entry->shared = true;
          shared_.emplace_back(rank, entry->key, entry->owner);
        }
      }
    });
    std::ranges::sort(shared_);
    shared_.erase(std::ranges::unique(shared_).begin(), shared_.end());
  }

  void number_points() {
    const std::size_t size = mesh_.size();
    mesh_.starts_.resize(size + 1);
    for (std::size_t e = 0; e < size; ++e) mesh_.starts_[e + 1] = mesh_.starts_[e] + mesh_.layer_of(e).points();
    mesh_.numbers_.resize(mesh_.starts_.back());
    mesh_.touches_halo.resize(size);

    // Each element first numbers the points that it owns from 0, on the rim and off it, and marks the rim's by a sign.
    std::vector<std::array<std::int64_t, 2>> firsts(size);
    parallel_for(size, [&](std::size_t e) { firsts[e] = number_within(e); });
    std::array<std::int64_t, 4> next{};
    const auto run = [&](std::size_t e, int off_rim) { return 2 * off_rim + (mesh_.layer_of(e).fluid ? 1 : 0); };
    for (std::size_t e = 0; e < size; ++e) {
      for (int off_rim = 0; off_rim < 2; ++off_rim) {
        firsts[e][off_rim] = std::exchange(next[run(e, off_rim)], next[run(e, off_rim)] + firsts[e][off_rim]);
      }
    }
    const std::array<std::int64_t, 5> begin{0, next[0], next[0] + next[1], next[0] + next[1] + next[2],
                                            next[0] + next[1] + next[2] + next[3]};
    if (begin[4] > std::numeric_limits<int>::max()) {
      throw std::runtime_error(fmt::format("one rank cannot hold {} points: use more ranks", begin[4]));
    }
    mesh_.runs = {static_cast<int>(begin[1]), static_cast<int>(begin[2]), static_cast<int>(begin[3]),
                  static_cast<int>(begin[4])};
    parallel_for(size, [&](std::size_t e) {
      const auto rim = static_cast<int>(begin[run(e, 0)] + firsts[e][0]);
      const auto other = static_cast<int>(begin[run(e, 1)] + firsts[e][1]);
      for (std::size_t p = mesh_.starts_[e]; p < mesh_.starts_[e + 1]; ++p) {
        int& number = mesh_.numbers_[p];
        number = number < 0 ? rim + ~number : other + number;
      }
    });
    parallel_for(size, [&](std::size_t e) { copy_from_owners(e); });
  }

  void list_neighbours() {
    for (const auto& [rank, key, owner] : shared_) {
      if (mesh_.neighbours.empty() || mesh_.neighbours.back().rank != rank) mesh_.neighbours.push_back({rank, {}});
      const PartPoints points = points_of(owner);
      for (int m = 0; m < points.count; ++m) {
        mesh_.neighbours.back().points.push_back(mesh_.points(owner / part_count)[points.local[m]]);
      }
    }
  }

 private:
  [[nodiscard]] std::uint64_t key(const Element& element, int part) const {
    return part_key(element, part, mesh_.lattice.layers()[element.layer].fluid);
  }

  [[nodiscard]] PartPoints points_of(std::size_t owner) const {
    const std::size_t e = owner / part_count;
    return part_points(mesh_.element(e), mesh_.layer_of(e).levels(), static_cast<int>(owner % part_count));
  }

  [[nodiscard]] std::array<Vertex, 4> corners_of(Face face) const {
    std::array<Vertex, 4> corners{};
    for (int corner = 0, found = 0; corner < 8; ++corner) {
      if ((corner >> face.side / 2 & 1) == face.side % 2)
        corners[found++] = mesh_.element(face.element).corners[corner];
    }
    return corners;
  }

  void mark_rim(Face face) {
    for (int part = 0; part < part_count; ++part) {
      if (part_position(part)[face.side / 2] != face.side % 2 * 2) continue;
      table_[slots_[static_cast<std::size_t>(face.element) * part_count + part]].rim = true;
    }
  }

  std::array<std::int64_t, 2> number_within(std::size_t e) {
    enum Role { on_rim, off_rim, borrowed };
    std::array<Role, part_count> roles{};
    for (int part = 0; part < part_count; ++part) {
      roles[part] = off_rim;
      if (part == inside_part) continue;
      const PartTable::Entry& entry = table_[slots_[e * part_count + part]];
      roles[part] = entry.owner != e * part_count + part ? borrowed : entry.rim ? on_rim : off_rim;
      if (entry.shared) mesh_.touches_halo[e] = 1;
    }
    std::array<int, 3> counts{};
    const int levels = mesh_.layer_of(e).levels();
    for (int local = 0; local < 25 * levels; ++local) {
      const Role role = roles[part_of_point(local, levels)];
      mesh_.numbers_[mesh_.starts_[e] + local] = role == on_rim ? ~counts[role] : counts[role];
      ++counts[role];
    }
    return {counts[on_rim], counts[off_rim]};
  }

  void copy_from_owners(std::size_t e) {
    for (std::size_t own = e * part_count; own < (e + 1) * part_count; ++own) {
      if (own % part_count == inside_part) continue;
      const std::size_t owner = table_[slots_[own]].owner;
      if (owner == own) continue;
      const PartPoints to = points_of(own), from = points_of(owner);
      for (int m = 0; m < to.count; ++m) {
        mesh_.numbers_[mesh_.starts_[e] + to.local[m]] = mesh_.points(owner / part_count)[from.local[m]];
      }
    }
  }

  Mesh& mesh_;
  PartTable table_;
  LargeVector<std::uint32_t> slots_;                                   ///< Of each element's parts.
  std::vector<std::tuple<int, std::uint64_t, std::uint32_t>> shared_;  ///< Rank, key and owner.
};

Mesh::Mesh(const MeshSpec& spec, const EarthModel& earth, RimChoice rim, int rank, int ranks)
    : lattice(spec, design_layering(spec, earth)), partition(lattice, rank, ranks) {
  PointNumbering numbering(*this);
  numbering.find_boundaries(rim);
  numbering.find_shared_parts();
  numbering.number_points();
  numbering.list_neighbours();
}

}  // namespace lehmann
