#include "fields/interpolation.hpp"

#include <utility>

#include "base/gll.hpp"
#include "base/parallel.hpp"
#include "mesher/shape.hpp"

namespace lehmann {
namespace {

Vec3 clamped_to(Vec3 reference, double limit) {
  for (int d = 0; d < 3; ++d) reference[d] = std::clamp(reference[d], -limit, limit);
  return reference;
}

/// Elements are at most quadratic, so every other point fixes the shape.
Frame frame_in(const FieldMesh& mesh, std::size_t element, Vec3 reference) {
  const auto values = [](double x) { return std::array{x * (x - 1) / 2, 1 - x * x, x * (x + 1) / 2}; };
  const auto slopes = [](double x) { return std::array{x - 0.5, -2 * x, x + 0.5}; };
  const std::array value{values(reference.x), values(reference.y), values(reference.z)};
  const std::array slope{slopes(reference.x), slopes(reference.y), slopes(reference.z)};
  Frame frame{};
  for (int line = 0; line < 9; ++line) {
    const int j = line % 3, k = line / 3;
    Vec3 position, along;
    for (int i = 0; i < 3; ++i) {
      const Vec3 node = mesh.position(element * FieldMesh::element_points + 2 * i + 10 * j + 50 * k);
      position += value[0][i] * node;
      along += slope[0][i] * node;
    }
    frame.position += value[1][j] * value[2][k] * position;
    frame.tangents[0] += value[1][j] * value[2][k] * along;
    frame.tangents[1] += slope[1][j] * value[2][k] * position;
    frame.tangents[2] += value[1][j] * slope[2][k] * position;
  }
  return frame;
}

}  // namespace

TreeBox element_bounds(const FieldMesh& mesh, std::size_t element) {
  TreeBox box;
  for (std::size_t p = 0; p < FieldMesh::element_points; ++p) {
    const Vec3 position = mesh.position(element * FieldMesh::element_points + p);
    const TreePlace place = tree_place(position, norm(position));
    box.include({place, place, place[3]});
  }
  for (int d = 0; d < 4; ++d) {
    const float margin = 0.05F * (box.high[d] - box.low[d]);
    box.low[d] -= margin, box.high[d] += margin;
  }
  return box;
}

float FieldSite::value_of(std::span<const float> field) const {
  const GllBasis& basis = gll_basis(4);
  const PointValues xi = basis.values_at(reference.x), eta = basis.values_at(reference.y);
  const PointValues zeta = basis.values_at(reference.z);
  const auto own = field.subspan(element * FieldMesh::element_points, FieldMesh::element_points);
  double sum = 0;
  float least = own[0], most = own[0];
  for (int line = 0; line < 25; ++line) {
    double along = 0;
    for (int i = 0; i < 5; ++i) {
      const float value = own[5 * line + i];
      along += xi[i] * value, least = std::min(least, value), most = std::max(most, value);
    }
    sum += eta[line % 5] * zeta[line / 5] * along;
  }
  return std::clamp(static_cast<float>(sum), least, most);
}

SiteFinder::SiteFinder(const FieldMesh& mesh) : mesh_(mesh), elements_(mesh.elements()) {
  parallel_for(elements_.size(), [&](std::size_t e) { elements_[e] = {element_bounds(mesh, e), static_cast<int>(e)}; });
  tree_ = build_tree(elements_, {});
}

/// Newton's method. The reference coordinates may end a little outside the element, as far as it can be continued.
FieldSite SiteFinder::site_in(int element, Vec3 position, Vec3 start) const {
  constexpr double continued = 1.1;
  Vec3 reference = start;
  for (int iteration = 0; iteration < 12; ++iteration) {
    const auto [here, tangents] = frame_in(mesh_, element, reference);
    const double jacobian = determinant(tangents);
    if (jacobian == 0) break;
    const Vec3 next = clamped_to(reference + cofactors(tangents) * (position - here) / jacobian, continued);
    if (norm(next - std::exchange(reference, next)) < 1e-4) break;
  }
  const Vec3 inside = clamped_to(reference, 1);
  return {element, reference, inside == reference ? 0 : norm(frame_in(mesh_, element, inside).position - position)};
}

FieldSite SiteFinder::nearest(Vec3 position, int guess, double reach) const {
  const TreePlace place = tree_place(position, norm(position));
  FieldSite best = site_in(std::max(guess, 0), position, {});
  // First only the boxes that hold the place, which nearly always ends the search.
  for (const bool is_outside : {false, true}) {
    for (std::size_t n = 0; n < tree_.size() && !best.is_inside();) {
      const TreeNode& node = tree_[n];
      const double within = is_outside ? std::min(best.miss, reach) : 0;
      const bool is_near = squared_distance(place, node.box) <= within * within;
      n += is_near ? 1 : node.nodes;
      for (int i = 0; is_near && node.is_leaf() && i < node.count; ++i) {
        const FieldSite site = site_in(elements_[node.first + i].number, position, {});
        if (site.miss < best.miss) best = site;
      }
    }
  }
  return best;
}

FieldSite SiteFinder::continued(const FieldSite& side, Vec3 position, Vec3 beside) const {
  if (position == beside) return side;
  FieldSite site = site_in(side.element, position, side.reference);
  site.miss = side.miss;
  return site;
}

}  // namespace lehmann
