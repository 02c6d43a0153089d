#include "fields/parted_fields.hpp"

#include <algorithm>

#include "base/parallel.hpp"

namespace lehmann {
namespace {

/// A little of the way to an element's middle. It follows the sphere, since a chord would leave a thin layer.
Vec3 pulled_inwards(Vec3 position, Vec3 middle) {
  constexpr double pull = 0.02;
  const Vec3 pulled = position + pull * (middle - position);
  return norm(pulled) > 0 ? std::lerp(norm(position), norm(middle), pull) * normalized(pulled) : pulled;
}

}  // namespace

PartedFields::PartedFields(int parts, std::function<FieldPart(int)> read) : read_(std::move(read)), held_(parts) {
  for (int number = 0; number < parts; ++number) {
    const FieldPart part = read_(number);
    if (part.mesh.elements() == 0) continue;
    fields_ = part.fields.size();
    std::vector<TreeBox> of_elements(part.mesh.elements());
    parallel_for(of_elements.size(), [&](std::size_t e) { of_elements[e] = element_bounds(part.mesh, e); });
    boxes_.push_back({{}, number});
    for (const TreeBox& box : of_elements) boxes_.back().bounds.include(box);
  }
  if (!is_empty()) tree_ = build_tree(boxes_, {});
}

const SiteFinder& PartedFields::finder(int part) const {
  Held& held = held_[part];
  std::call_once(held.once, [&] {
    held.part = read_(part);
    held.finder.emplace(held.part.mesh);
  });
  return held.finder.value();
}

PartedFields::Found PartedFields::find(Vec3 position, Vec3 beside, const Found& guess, double reach) const {
  const TreePlace place = tree_place(beside, norm(beside));
  Found best;
  const auto look_into = [&](int part, double within) {
    const FieldSite site = finder(part).nearest(beside, part == guess.part ? guess.site.element : -1, within);
    if (site.miss < best.site.miss) best = {site, part};
  };
  if (guess.part >= 0) look_into(guess.part, 0);
  // First only the parts that may hold the place, and then the others from the nearest on.
  for (const double within : {0.0, reach}) {
    std::vector<std::pair<double, int>> near;
    for (std::size_t n = 0; n < tree_.size() && !best.site.is_inside();) {
      const TreeNode& node = tree_[n];
      const double distance = std::sqrt(squared_distance(place, node.box));
      const bool is_near = distance <= std::min(within, best.site.miss);
      n += is_near ? 1 : node.nodes;
      for (int i = 0; is_near && node.is_leaf() && i < node.count; ++i)
        near.emplace_back(distance, boxes_[node.first + i].number);
    }
    std::ranges::sort(near);
    for (const auto& [distance, part] : near) {
      if (!best.site.is_inside() && distance <= best.site.miss) look_into(part, std::min(within, best.site.miss));
    }
  }
  if (best.part >= 0) best.site = finder(best.part).continued(best.site, position, beside);
  return best;
}

float PartedFields::value(const Found& found, std::size_t field) const {
  return found.site.value_of(held_[found.part].part.fields[field]);
}

Interpolated interpolate(const PartedFields& from, const FieldMesh& onto) {
  Interpolated result{std::vector(from.fields(), FieldValues(onto.numbers.size()))};
  FieldValues misses(onto.elements());
  parallel_for(onto.elements(), [&](std::size_t element) {
    const std::size_t first = element * FieldMesh::element_points;
    const Vec3 middle = onto.position(first + FieldMesh::element_points / 2);
    PartedFields::Found found;
    for (std::size_t i = first; i < first + FieldMesh::element_points; ++i) {
      found = from.find(onto.position(i), pulled_inwards(onto.position(i), middle), found);
      misses[element] = std::max(misses[element], static_cast<float>(found.site.miss));
      for (std::size_t f = 0; f < from.fields(); ++f) result.fields[f][i] = from.value(found, f);
    }
  });
  result.largest_miss = largest_magnitude(misses);
  return result;
}

}  // namespace lehmann
