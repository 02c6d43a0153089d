#include "mesher/partition.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "mesher/element_cost.hpp"

namespace lehmann {
namespace {

struct ColumnSize {
  std::int64_t cost = 0, elements = 0;
};

ColumnSize column_size(const Lattice& lattice, const ElementColumn& column) {
  ColumnSize size;
  for (int layer = 0; layer < static_cast<int>(lattice.layers().size()); ++layer) {
    const std::int64_t count = lattice.count_elements(column, layer);
    size.elements += count;
    size.cost += count * element_cost(lattice.layers()[layer]);
  }
  return size;
}

/// Visits a column's elements with the cost of all that comes before each. Those on the two sides of a fluid's
/// boundary are given the same cost, so that no rank's run ends among them.
template <class Visit>
void walk_column(const Lattice& lattice, const ElementColumn& column, std::int64_t cost, Visit visit) {
  const std::vector<Layer>& layers = lattice.layers();
  std::vector<Element> elements;
  std::int64_t reported = cost;
  for (std::size_t layer = 0; layer < layers.size(); ++layer) {
    const bool tied_up = layer > 0 && layers[layer - 1].fluid != layers[layer].fluid;
    const bool tied_down = layer + 1 < layers.size() && layers[layer + 1].fluid != layers[layer].fluid;
    if (!tied_up) reported = cost;
    elements.clear();
    lattice.append_elements(column, static_cast<int>(layer), elements);
    for (const Element& element : elements) {
      visit(element, tied_up || tied_down ? reported : cost);
      cost += element_cost(layers[layer]);
    }
  }
}

}  // namespace

Partition::Partition(const Lattice& lattice, int rank, int ranks) : rank_(rank), ranks_(ranks) {
  lattice.for_each_column([&](const ElementColumn& column) {
    const ColumnSize size = column_size(lattice, column);
    total_cost_ += size.cost;
    total_elements += size.elements;
  });
  elements.reserve(total_elements / ranks);
  std::int64_t cost = 0;
  lattice.for_each_column([&](const ElementColumn& column) {
    const ColumnSize size = column_size(lattice, column);
    if ((cost + size.cost - 1) * ranks / total_cost_ < rank) {
      first_element += size.elements;
    } else if (cost * ranks / total_cost_ <= rank) {
      column_starts[column] = static_cast<int>(elements.size());
      walk_column(lattice, column, cost, [&](const Element& element, std::int64_t before) {
        const std::int64_t owner = before * ranks / total_cost_;
        if (owner < rank) ++first_element;
        if (owner == rank) elements.push_back(element);
      });
    }
    cost += size.cost;
  });
}

void Partition::for_each_neighbour(const Lattice& lattice,
                                   const std::function<void(const Element&, int)>& visit) const {
  if (ranks_ == 1) return;
  std::set<Vertex> ours;
  for (const auto& [column, start] : column_starts) {
    for (const Vertex& vertex : lattice.outline(column)) ours.insert(vertex);
  }
  std::int64_t cost = 0;
  lattice.for_each_column([&](const ElementColumn& column) {
    const std::int64_t start = cost;
    cost += column_size(lattice, column).cost;
    if (start * ranks_ / total_cost_ == rank_ && (cost - 1) * ranks_ / total_cost_ == rank_) return;
    const std::vector<Vertex> outline = lattice.outline(column);
    if (std::ranges::none_of(outline, [&](Vertex v) { return ours.contains(v); })) return;
    walk_column(lattice, column, start, [&](const Element& element, std::int64_t before) {
      const int owner = static_cast<int>(before * ranks_ / total_cost_);
      if (owner != rank_) visit(element, owner);
    });
  });
}

std::vector<std::int64_t> elements_by_layer(const Lattice& lattice) {
  std::vector<std::int64_t> counts(lattice.layers().size());
  lattice.for_each_column([&](const ElementColumn& column) {
    for (std::size_t layer = 0; layer < counts.size(); ++layer) {
      counts[layer] += lattice.count_elements(column, static_cast<int>(layer));
    }
  });
  return counts;
}

}  // namespace lehmann
