/// A tree of nested boxes around things in a planet.
///
/// The boxes lie in four dimensions: the unit vector from the centre, and a height. A thin curved layer thus has a
/// thin box wherever it is, and no place is special, as a pole or the corner of a chunk would be on a grid.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

#include "base/vector.hpp"

namespace lehmann {

using TreePlace = std::array<float, 4>;

inline TreePlace tree_place(Vec3 position, double height) {
  const double radius = norm(position);
  const Vec3 up = radius > 0 ? position / radius : Vec3{0, 0, 1};
  return {static_cast<float>(up.x), static_cast<float>(up.y), static_cast<float>(up.z), static_cast<float>(height)};
}

struct TreeBox {
  static constexpr float huge = std::numeric_limits<float>::max();

  TreePlace low{huge, huge, huge, huge}, high{-huge, -huge, -huge, -huge};
  float scale = 0;  ///< The height that is as long as one radian; the largest in the box.

  void include(const TreeBox& other) {
    for (int d = 0; d < 4; ++d) low[d] = std::min(low[d], other.low[d]), high[d] = std::max(high[d], other.high[d]);
    scale = std::max(scale, other.scale);
  }
  [[nodiscard]] float middle(int axis) const { return (low[axis] + high[axis]) / 2; }
  [[nodiscard]] float side(int axis) const { return (high[axis] - low[axis]) * (axis < 3 ? scale : 1); }
  [[nodiscard]] float diagonal() const {
    return std::sqrt(side(0) * side(0) + side(1) * side(1) + side(2) * side(2) + side(3) * side(3));
  }
};

/// From a place whose height is its radius.
inline double squared_distance(const TreePlace& place, const TreeBox& box) {
  double sum = 0;
  for (int d = 0; d < 4; ++d) {
    const double gap = (place[d] - std::clamp(place[d], box.low[d], box.high[d])) * (d < 3 ? place[3] : 1);
    sum += gap * gap;
  }
  return sum;
}

/// An item that stands for something else.
struct NumberedBox {
  TreeBox bounds;
  int number;
  [[nodiscard]] const TreeBox& box() const { return bounds; }
};

/// A node's subtree follows it, so a search needs no stack: it moves on by 1 to enter, and by `nodes` to pass by.
struct TreeNode {
  TreeBox box;
  int nodes = 1;
  int first = 0, count = 0;  ///< Its items.

  [[nodiscard]] bool is_leaf() const { return nodes == 1; }
};

/// A node is a leaf if it has no more items, or no longer a diagonal, than these.
struct LeafLimits {
  int items = 1;
  float diagonal = 0;
};

template <class Item>
void append_subtree(std::span<Item> items, int first, LeafLimits leaf, std::vector<TreeNode>& tree) {
  constexpr int items_worth_a_task = 1 << 15;
  const std::size_t root = tree.size();
  const int count = static_cast<int>(items.size());
  TreeBox box;
  for (const Item& item : items) box.include(item.box());
  tree.push_back({box, 1, first, count});
  if (count <= leaf.items || box.diagonal() <= leaf.diagonal) return;

  int axis = 0;
  for (int d = 1; d < 4; ++d) axis = box.side(d) > box.side(axis) ? d : axis;
  const auto is_low = [&](const Item& item) { return item.box().middle(axis) < box.middle(axis); };
  auto split = static_cast<int>(std::partition(items.begin(), items.end(), is_low) - items.begin());
  if (split == 0 || split == count) split = count / 2;
  if (count < items_worth_a_task) {
    append_subtree(items.first(split), first, leaf, tree);
    append_subtree(items.subspan(split), first + split, leaf, tree);
  } else {
    std::vector<TreeNode> second;
#pragma omp task shared(second)
    append_subtree(items.subspan(split), first + split, leaf, second);
    append_subtree(items.first(split), first, leaf, tree);
#pragma omp taskwait
    tree.append_range(second);
  }
  tree[root].nodes = static_cast<int>(tree.size() - root);
}

/// Halves each box across its longest side. The items, which have a `box()`, are put in the order of the leaves.
template <class Item>
std::vector<TreeNode> build_tree(std::vector<Item>& items, LeafLimits leaf) {
  std::vector<TreeNode> tree;
#pragma omp parallel
#pragma omp single
  append_subtree(std::span(items), 0, leaf, tree);
  return tree;
}

}  // namespace lehmann
