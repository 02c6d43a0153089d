/// Which rank has which element.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "base/large_vector.hpp"
#include "mesher/lattice.hpp"

namespace lehmann {

/// All elements stand in one order, column after column and each from the top down. The ranks take runs of equal
/// cost from it. A fluid element stays with the solid that it touches, so their coupling needs no message of its own.
class Partition {
 public:
  Partition(const Lattice& lattice, int rank, int ranks);

  /// This rank's elements, in the common order.
  LargeVector<Element> elements;
  /// The number of the first of them in that order, and the size of the whole mesh.
  std::int64_t first_element = 0, total_elements = 0;
  /// Where each of this rank's columns starts in `elements`.
  std::map<ElementColumn, int> column_starts;

  /// Visits the other ranks' elements that may touch ours, with their rank.
  void for_each_neighbour(const Lattice& lattice, const std::function<void(const Element&, int)>& visit) const;

 private:
  int rank_, ranks_;
  std::int64_t total_cost_ = 0;
};

/// The number of elements in each layer of the whole mesh.
std::vector<std::int64_t> elements_by_layer(const Lattice& lattice);

}  // namespace lehmann
