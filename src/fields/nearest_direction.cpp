#include "fields/nearest_direction.hpp"

#include "base/parallel.hpp"
#include "fields/box_tree.hpp"

namespace lehmann {
namespace {

struct ListedDirection {
  TreePlace place;
  std::int64_t index;

  [[nodiscard]] TreeBox box() const { return {place, place, 1}; }
};

float squared_chord(const TreeBox& box, const TreePlace& place) {
  float sum = 0;
  for (int d = 0; d < 3; ++d) {
    const float gap = std::max({box.low[d] - place[d], place[d] - box.high[d], 0.0F});
    sum += gap * gap;
  }
  return sum;
}

/// Enters the nearer child first, so that the farther can mostly be passed by.
void search_nearest(const TreeNode* node, std::span<const ListedDirection> items, const TreePlace& place,
                    std::pair<float, std::int64_t>& best) {
  if (squared_chord(node->box, place) > best.first) return;
  if (node->is_leaf()) {
    for (const ListedDirection& item : items.subspan(node->first, node->count)) {
      best = std::min(best, {squared_chord(item.box(), place), item.index});
    }
    return;
  }
  std::array children{node + 1, node + 1 + node[1].nodes};
  if (squared_chord(children[1]->box, place) < squared_chord(children[0]->box, place))
    std::swap(children[0], children[1]);
  for (const TreeNode* child : children) search_nearest(child, items, place, best);
}

}  // namespace

std::vector<std::int64_t> nearest_directions(std::span<const Vec3> given, std::span<const Vec3> wanted, double reach) {
  const auto farthest = static_cast<float>(std::pow(2 * std::sin(reach / 2), 2));
  TreeBox around;
  for (const Vec3 direction : wanted) around.include(ListedDirection{tree_place(direction, 0), 0}.box());
  std::vector<ListedDirection> items;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const TreePlace place = tree_place(given[i], 0);
    if (squared_chord(around, place) <= farthest) items.push_back({place, static_cast<std::int64_t>(i)});
  }
  const std::vector<TreeNode> tree = build_tree(items, {.items = 16});
  std::vector<std::int64_t> nearest(wanted.size());
  parallel_for(wanted.size(), [&](std::size_t i) {
    std::pair<float, std::int64_t> best{farthest, -1};
    search_nearest(tree.data(), items, tree_place(wanted[i], 0), best);
    nearest[i] = best.second;
  });
  return nearest;
}

}  // namespace lehmann
