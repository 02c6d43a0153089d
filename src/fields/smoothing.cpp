#include "fields/smoothing.hpp"

#include <algorithm>
#include <stdexcept>

#include "base/parallel.hpp"
#include "physics/backend.hpp"

namespace lehmann {
namespace {

// In standard deviations. Together they keep the error of a rough field near 1% of its largest smoothed value.
constexpr float gaussian_reach = 3.6F, cluster_diagonal = 1.5F;
constexpr int points_in_leaf = 8, fewest_in_cluster = 5;
constexpr std::size_t most_smoothed_points = std::size_t{1} << 29;  // the kernel's indices are ints

struct GaussianTerm {
  double width, share;
};

/// The Gaussians whose sum is the weight G, the narrowest first. In wavenumber, the Laplacian form is
///
///     (1 + k²)^-2 = integral(t exp(-t) exp(-t k²) dt),
///
/// a mixture of Gaussians of variance 2 t. Three terms have it to 0.24% at every k. They are the minimax fit among
/// those that keep the mean and the variance.
std::vector<GaussianTerm> gaussian_terms(const Smoothing& smoothing) {
  if (!smoothing.laplacian) return {{1, 1}};
  std::vector<GaussianTerm> terms;
  for (const auto& [t, weight] : {std::pair(0.296145, 0.130146), {1.413142, 0.620203}, {4.346164, 0.249651}}) {
    const double width = std::sqrt(2 * t);
    terms.push_back({width, weight / (width * width * width)});
  }
  return terms;
}

struct SourcePoint {
  TreePlace place;
  float scale;
  std::array<float, 2> contents;  ///< Its volume, and the integral of the field over that.

  [[nodiscard]] TreeBox box() const { return {place, place, scale}; }
};

/// As add_gaussian_sums reads them.
struct ClusterMoments {
  TreePlace centre;
  std::array<std::array<float, 16>, 2> of_contents;
};

ClusterMoments cluster_moments(const TreeBox& box, std::span<const SourcePoint> points) {
  ClusterMoments moments{{box.middle(0), box.middle(1), box.middle(2), box.middle(3)}};
  std::array<std::array<double, 16>, 2> sums{};
  for (const SourcePoint& point : points) {
    const auto offset = [&](int axis) { return static_cast<double>(point.place[axis]) - moments.centre[axis]; };
    const double x = offset(0), y = offset(1), z = offset(2), w = offset(3);
    const std::array<double, 16> terms{x,     y,     z,     w,     x * x / 2, y * y / 2, z * z / 2, w * w / 2,
                                       x * y, x * z, x * w, y * z, y * w,     z * w,     1,         0};
    for (int c = 0; c < 2; ++c) {
      for (int t = 0; t < 16; ++t) sums[c][t] += point.contents[c] * terms[t];
    }
  }
  for (int c = 0; c < 2; ++c) std::copy(sums[c].begin(), sums[c].end(), moments.of_contents[c].begin());
  return moments;
}

/// The largest nodes that are small beside a Gaussian of this width.
struct Clusters {
  std::vector<int> of_node;  ///< -1 for a node that is none.
  std::vector<ClusterMoments> moments;

  Clusters(const std::vector<TreeNode>& tree, std::span<const SourcePoint> points, double width)
      : of_node(tree.size(), -1) {
    std::vector<const TreeNode*> chosen;
    for (std::size_t n = 0; n < tree.size(); n += of_node[n] < 0 ? 1 : tree[n].nodes) {
      if (tree[n].count < fewest_in_cluster || tree[n].box.diagonal() > cluster_diagonal * width) continue;
      of_node[n] = static_cast<int>(chosen.size());
      chosen.push_back(&tree[n]);
    }
    moments.resize(chosen.size());
    const auto sum_up = [&](std::size_t c) {
      moments[c] = cluster_moments(chosen[c]->box, points.subspan(chosen[c]->first, chosen[c]->count));
    };
    parallel_for(chosen.size(), sum_up, 8);
  }
};

/// One property of each item, on the device.
template <class Item, class Property>
auto upload_each(Device& device, const std::vector<Item>& items, std::string_view name, Property property) {
  using Value = decltype(property(items.front()));
  std::vector<Value> values(items.size());
  const auto fill = [&](std::size_t i) { values[i] = property(items[i]); };
  parallel_for(items.size(), fill, 1 << 14);
  return DeviceBuffer<Value>(device, values, name);
}

void require_smoothable(const FieldMesh& mesh) {
  if (mesh.points.size() <= most_smoothed_points) return;
  throw std::length_error("a rank can smooth at most 2^29 points: use more ranks and slices");
}

}  // namespace

double Smoothing::reach() const {
  return (gaussian_reach + cluster_diagonal) * gaussian_terms(*this).back().width *
         (horizontal + vertical + 2 * least_width) * *std::ranges::max_element(stretch);
}

Smoother::Smoother(Device& device, Smoothing smoothing, const FieldMesh& target, double unit)
    : device_(device), smoothing_(std::move(smoothing)), target_(target), unit_(unit > 0 ? unit : 1), heights_{0} {
  require_smoothable(target);
  for (double* width : {&smoothing_.horizontal, &smoothing_.vertical})
    *width = std::max(*width, Smoothing::least_width);
  for (const double factor : smoothing_.stretch)
    heights_.push_back(heights_.back() + 1 / (factor * smoothing_.vertical));
  places_ = upload_each(device, target.points, "places to smooth at", [&](const Float4& p) { return measure(p).low; });
  scales_ = upload_each(device, target.points, "smoothing widths", [&](const Float4& p) { return measure(p).scale; });
  sums_ = DeviceBuffer<float>(device, 2 * target.points.size(), "smoothed field");
}

TreeBox Smoother::measure(const Float4& point) const {
  const Vec3 position{point.x, point.y, point.z};
  const double radius = norm(position);
  const std::size_t below = std::min(static_cast<std::size_t>(radius), smoothing_.stretch.size() - 1);
  const double factor = smoothing_.stretch[below];
  const TreePlace place =
      tree_place(position, heights_[below] + (radius - static_cast<double>(below)) / (factor * smoothing_.vertical));
  return {place, place, static_cast<float>(radius / (factor * smoothing_.horizontal))};
}

void Smoother::add(const FieldMesh& part, std::span<const float> values) {
  require_smoothable(part);
  if (part.points.empty()) return;
  std::vector<SourcePoint> points(part.points.size());
  const auto place = [&](std::size_t p) {
    const TreeBox box = measure(part.points[p]);
    points[p] = {box.low, box.scale, {}};
  };
  parallel_for(points.size(), place, 1 << 14);
  const FieldValues volumes = point_volumes(part);
  for (std::size_t i = 0; i < volumes.size(); ++i) {
    auto& [volume, amount] = points[part.numbers[i]].contents;
    volume += volumes[i];
    amount += volumes[i] * static_cast<float>(values[i] / unit_);
  }

  const std::vector<GaussianTerm> terms = gaussian_terms(smoothing_);
  const std::vector<TreeNode> tree =
      build_tree(points, {points_in_leaf, static_cast<float>(cluster_diagonal * terms.front().width)});
  const auto corners = upload_each(device_, tree, "boxes of the smoothing tree",
                                   [](const TreeNode& node) { return std::array{node.box.low, node.box.high}; });
  const auto links = upload_each(device_, tree, "links of the smoothing tree", [](const TreeNode& node) {
    return std::array{node.nodes, node.first, node.is_leaf() ? node.count : 0};
  });
  const auto places = upload_each(device_, points, "places to smooth", [](const SourcePoint& p) { return p.place; });
  const auto contents =
      upload_each(device_, points, "field to smooth", [](const SourcePoint& p) { return p.contents; });
  for (const auto& [width, share] : terms) {
    const Clusters clusters(tree, points, width);
    const DeviceBuffer<int> numbers(device_, clusters.of_node, "numbers of clusters");
    const DeviceBuffer<ClusterMoments> moments(device_, clusters.moments, "moments of clusters");
    device_.launch(kernels::smoothing, "add_gaussian_sums", static_cast<int>(places_.size()),
                   static_cast<float>(1 / (width * width)), static_cast<float>(share), gaussian_reach, places_, scales_,
                   corners, links, numbers, moments, places, contents, sums_);
    device_.synchronize();
  }
}

FieldValues Smoother::result() const {
  std::vector<float> sums(sums_.size());
  sums_.download(sums);
  FieldValues values(target_.numbers.size());
  const auto divide = [&](std::size_t i) {
    const float volume = sums[2 * target_.numbers[i]], amount = sums[2 * target_.numbers[i] + 1];
    values[i] = volume > 0 ? static_cast<float>(unit_ * amount / volume) : 0;
  };
  parallel_for(values.size(), divide, 1 << 14);
  return values;
}

}  // namespace lehmann
