#include "fdtd/superposition.hpp"

#include <queue>

#include "base/parallel.hpp"

namespace lehmann::fdtd {
namespace {

/// The first in memory, among the equally near.
Label nearest_label(const Volume<Label>& labels, const Index& cell, const Box& interior) {
  Label found = labels[cell];
  if (found != 0) return found;
  int least = 4;
  Box{cell, cell}.grown(1, 2).within(interior).for_each([&](const Index& other) {
    const int distance = (other[0] != cell[0]) + (other[1] != cell[1]) + (other[2] != cell[2]);
    if (labels[other] != 0 && distance < least) found = labels[other], least = distance;
  });
  return found;
}

/// Turns the sign of the labels of the body round `seed`, as a mark, and counts its cells.
std::size_t mark_body(Volume<Label>& labels, const Index& seed) {
  const bool was_negative = labels[seed] < 0;
  std::queue<Index> open;
  std::size_t count = 0;
  const auto visit = [&](const Index& cell) {
    if (!labels.box.contains(cell) || labels[cell] == 0 || (labels[cell] < 0) != was_negative) return;
    labels[cell] = -labels[cell];
    open.push(cell);
    ++count;
  };
  for (visit(seed); !open.empty(); open.pop()) {
    for (int face = 0; face < 6; ++face) {
      Index next = open.front();
      next[face / 2] += face % 2 == 0 ? -1 : 1;
      visit(next);
    }
  }
  return count;
}

void keep_largest_body(Volume<Label>& labels) {
  std::size_t most = 0;
  Index largest{};
  labels.box.for_each([&](const Index& cell) {
    const std::size_t count = labels[cell] > 0 ? mark_body(labels, cell) : 0;
    if (count > most) most = count, largest = cell;
  });
  if (most > 0) mark_body(labels, largest);
  for (Label& label : labels.values) label = std::max(label, 0);
}

}  // namespace

std::vector<Volume<Label>> superposed_labels(const Volume<Label>& labels, const Volume<double>& fractions, int count,
                                             const Box& interior) {
  std::vector<Volume<Label>> copies(count);
  const auto make = [&](std::size_t z) {
    Volume<Label>& copy = copies[z] = Volume<Label>(labels.box);
    labels.box.for_each([&](const Index& cell) {
      const bool is_solid = fractions[cell] > static_cast<double>(z) / count && interior.contains(cell);
      copy[cell] = is_solid ? nearest_label(labels, cell, interior) : 0;
    });
    keep_largest_body(copy);
  };
  parallel_for(count, make, 1);
  return copies;
}

}  // namespace lehmann::fdtd
