#include "app/mesh_points.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>

#include "app/failures.hpp"
#include "base/gll.hpp"
#include "base/parallel.hpp"
#include "fields/interpolation.hpp"
#include "formats/geography.hpp"
#include "formats/mesh_output.hpp"

namespace lehmann {
namespace {

Vec3 point_in_element(int point, int radial_degree) {
  const PointValues& across = gll_basis(highest_degree).points;
  return {across[point % 5], across[point / 5 % 5], gll_basis(radial_degree).points[point / 25]};
}

/// From an element's levels to those of another radial degree, by its polynomials.
void change_levels(std::span<const float> from, std::span<float> onto) {
  const GllBasis& given = gll_basis(static_cast<int>(from.size()) / 25 - 1);
  const GllBasis& wanted = gll_basis(static_cast<int>(onto.size()) / 25 - 1);
  for (int level = 0; level < wanted.size; ++level) {
    const PointValues weights = given.values_at(wanted.points[level]);
    for (int line = 0; line < 25; ++line) {
      double sum = 0;
      for (int k = 0; k < given.size; ++k) sum += weights[k] * from[25 * k + line];
      onto[25 * level + line] = static_cast<float>(sum);
    }
  }
}

/// Each element has points of its own.
FieldMesh unjoined_mesh(std::vector<Float4> points) {
  FieldMesh mesh{std::move(points)};
  mesh.numbers.resize(mesh.points.size());
  std::ranges::iota(mesh.numbers, 0);
  return mesh;
}

/// Gives `own` to the rank that is `shift` further on, and returns what comes from as far back.
template <class Value>
std::vector<Value> passed_on(const std::vector<Value>& own, int shift, const Communicator& ranks) {
  std::vector<std::vector<std::byte>> messages(ranks.size());
  const std::span<const std::byte> bytes = std::as_bytes(std::span(own));
  messages[(ranks.rank() + shift) % ranks.size()].assign_range(bytes);
  messages = ranks.exchange(std::move(messages));
  const std::vector<std::byte>& message = messages[(ranks.rank() + ranks.size() - shift) % ranks.size()];
  const auto* first = reinterpret_cast<const Value*>(message.data());
  return {first, first + message.size() / sizeof(Value)};
}

}  // namespace

MeshPoints::MeshPoints(const Discretization& problem, const Communicator& ranks) : problem_(problem), ranks_(ranks) {
  for (std::size_t e = 0; e < problem.mesh.size(); ++e)
    starts_.push_back(starts_.back() + problem.mesh.layer_of(e).points());
}

Focus MeshPoints::place(const Layer& layer, const Shape& sphere, int point) const {
  const RadialModel& reference = problem_.earth.reference();
  const Shell& shell = reference.shells()[layer.shell];
  const Vec3 within = point_in_element(point, layer.radial_degree), position = sphere.at(within).position;
  const double radius = layer.is_plain() ? std::clamp(std::lerp(layer.bottom, layer.top, (1 + within.z) / 2),
                                                      layer.bottom + metre, layer.top - metre)
                                         : std::clamp(norm(position), shell.bottom + metre, shell.top - metre);
  return {problem_.earth.geographic_latitude(latitude_of(position)) / degree, longitude_of(position) / degree,
          reference.radius() - radius};
}

Focus MeshPoints::place(std::size_t element, int point) const {
  const Mesh& mesh = problem_.mesh;
  return place(mesh.layer_of(element), undeformed_shape(mesh.lattice, mesh.element(element)), point);
}

PointPlaces MeshPoints::places() const {
  const Mesh& mesh = problem_.mesh;
  const std::vector<SliceRegion> regions = slice_regions(mesh.lattice);
  const FieldValues zeros(size());
  PointPlaces places{zeros, zeros, zeros, zeros, std::vector<std::uint8_t>(size())};
  parallel_for(mesh.size(), [&](std::size_t element) {
    const Layer& layer = mesh.layer_of(element);
    const Shape sphere = undeformed_shape(mesh.lattice, mesh.element(element));
    const PointValues &across = gll_basis(highest_degree).weights, &upward = gll_basis(layer.radial_degree).weights;
    for (int point = 0; point < layer.points(); ++point) {
      const std::size_t at = starts_[element] + point;
      const Focus here = place(layer, sphere, point);
      const Frame frame = problem_.model.shapes[element].at(point_in_element(point, layer.radial_degree));
      places.latitude[at] = static_cast<float>(here.latitude);
      places.longitude[at] = static_cast<float>(here.longitude);
      places.depth[at] = static_cast<float>(here.depth);
      places.volume[at] = static_cast<float>(across[point % 5] * across[point / 5 % 5] * upward[point / 25] *
                                             determinant(frame.tangents));
      places.region[at] = static_cast<std::uint8_t>(regions[mesh.element(element).layer]);
    }
  });
  return places;
}

void MeshPoints::check(std::string_view name, std::span<const float> values) const {
  together(ranks_, [&] {
    if (values.size() != size()) {
      throw InputError({}, fmt::format("{} has {} values", name, values.size()),
                       fmt::format("one for each of the {} points", size()));
    }
    const auto bad = std::ranges::find_if(values, [](float value) { return !std::isfinite(value); });
    if (bad == values.end()) return;
    throw InputError({}, fmt::format("{}[{}] is {}", name, bad - values.begin(), *bad), "finite numbers");
  });
}

MeshPoints::Part MeshPoints::part_of(std::vector<int> elements, std::span<const float> values) const {
  constexpr std::size_t count = FieldMesh::element_points;
  const Mesh& mesh = problem_.mesh;
  std::vector<Float4> points(count * elements.size());
  FieldValues carried(points.size());
  parallel_for(elements.size(), [&](std::size_t i) {
    const Shape sphere = undeformed_shape(mesh.lattice, mesh.element(elements[i]));
    for (std::size_t point = 0; point < count; ++point) {
      const auto [x, y, z] = sphere.at(point_in_element(static_cast<int>(point), highest_degree)).position;
      points[count * i + point] = {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z), 0};
    }
    change_levels(values.subspan(starts_[elements[i]], mesh.layer_of(elements[i]).points()),
                  std::span(carried).subspan(count * i, count));
  });
  return {std::move(elements), unjoined_mesh(std::move(points)), std::move(carried)};
}

FieldValues MeshPoints::smoothed(std::span<const float> values, const Smoothing& smoothing, Device& device) const {
  check("the field", values);
  const Mesh& mesh = problem_.mesh;
  const std::vector<SliceRegion> regions = slice_regions(mesh.lattice);
  const double unit = ranks_.max(largest_magnitude(values));
  FieldValues result(size());
  for (const SliceRegion region : {SliceRegion::crust_and_mantle, SliceRegion::outer_core, SliceRegion::inner_core}) {
    std::vector<int> elements(mesh.size());
    std::ranges::iota(elements, 0);
    std::erase_if(elements, [&](int element) { return regions[mesh.element(element).layer] != region; });
    const Part own = part_of(std::move(elements), values);
    std::optional<Smoother> smoother;
    if (!own.elements.empty()) smoother.emplace(device, smoothing, own.mesh, unit).add(own.mesh, own.values);
    for (int shift = 1; shift < ranks_.size(); ++shift) {
      const FieldMesh other = unjoined_mesh(passed_on(own.mesh.points, shift, ranks_));
      const FieldValues its_values = passed_on(own.values, shift, ranks_);
      if (smoother) smoother->add(other, its_values);
    }
    if (!smoother) continue;
    const FieldValues smooth = smoother->result();
    parallel_for(own.elements.size(), [&](std::size_t i) {
      change_levels(std::span(smooth).subspan(FieldMesh::element_points * i, FieldMesh::element_points),
                    std::span(result).subspan(starts_[own.elements[i]], mesh.layer_of(own.elements[i]).points()));
    });
  }
  return result;
}

std::vector<double> MeshPoints::sampled(std::span<const float> values, std::span<const Focus> places) const {
  // An element's surface is only nearly a sphere.
  constexpr double tolerance = 2, nothing = std::numeric_limits<double>::infinity();  // km
  check("the field", values);
  std::vector<int> elements(problem_.mesh.size());
  std::ranges::iota(elements, 0);
  const Part own = part_of(std::move(elements), values);
  std::vector<double> misses(places.size(), nothing), found(places.size(), nothing);
  if (!own.elements.empty()) {
    const SiteFinder finder(own.mesh);
    parallel_for(places.size(), [&](std::size_t i) {
      const auto [latitude, longitude, depth] = places[i];
      const double radius = problem_.earth.reference().radius() - depth;
      if (!(std::abs(latitude) <= 90 && std::isfinite(longitude) && std::isfinite(radius) && radius >= 0)) return;
      const Vec3 position = radius * local_axes(problem_.earth, latitude, longitude)[2];
      const FieldSite site = finder.find(position, position);
      if (site.miss <= tolerance) misses[i] = site.miss, found[i] = site.value_of(own.values);
    });
  }
  std::vector<double> least = misses;
  ranks_.min(least);
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (misses[i] > least[i]) found[i] = nothing;
  }
  ranks_.min(found);
  std::ranges::replace(found, nothing, std::numeric_limits<double>::quiet_NaN());
  return found;
}

}  // namespace lehmann
