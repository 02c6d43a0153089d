#include "mesher/locator.hpp"

#include <algorithm>
#include <cmath>

namespace lehmann {
namespace {

std::optional<ChunkPoint> find_within(const Lattice& lattice, Vec3 direction, double reach) {
  return lattice.find(direction, reach / lattice.layers().front().top + 1e-12);
}

/// The radius at which a direction leaves the top of an element.
double surface_radius(const Shape& shape, Vec3 direction) {
  double radius = norm(shape.at({0, 0, 1}).position);
  for (int iteration = 0; iteration < 20; ++iteration) {
    const Vec3 reference = shape.invert(radius * direction);
    const double change = dot(shape.at({reference.x, reference.y, 1}).position, direction) - radius;
    radius += change;
    if (std::abs(change) < 1e-9) break;
  }
  return radius;
}

/// A bound [km] on how far the quadratic tops of a layer's elements stray from their sphere. It is cubic in their
/// angle because the nodes are not evenly spaced along an arc.
double sphere_error(const Layering& layering, const Layer& layer) {
  double angle = 0;
  for (int axis = 0; axis < 2; ++axis) {
    angle = std::max(angle, layering.angles[axis] * layer.stride[axis] / layering.cells[axis]);
  }
  return layer.top * std::pow(angle, 3) / 32;
}

}  // namespace

std::optional<Location> locate(const Lattice& lattice, const EarthModel& earth, Vec3 direction, double depth,
                               double reach) {
  const std::optional<ChunkPoint> point = find_within(lattice, direction, reach);
  if (!point) return std::nullopt;
  double surface = 0;
  for (const Element& element : lattice.elements_at(*point, 0)) {
    if (element.corners[4].level > 0) continue;
    const Shape shape = deformed_shape(lattice, element, earth);
    const double radius = surface_radius(shape, direction);
    const Vec3 reference = shape.invert(radius * direction);
    if (surface == 0 || std::max(std::abs(reference.x), std::abs(reference.y)) <= 1) surface = radius;
  }
  const Vec3 target = (surface - depth) * direction;

  constexpr double on_interface = 1e-5;  // km
  std::optional<Location> best;
  const std::vector<Layer>& layers = lattice.layers();
  for (int layer = 0; layer < static_cast<int>(layers.size()) && layers[layer].kind == LayerKind::spherical; ++layer) {
    if (layers[layer].fluid) continue;
    if (best && best->miss < on_interface && best->element.layer < layer - 1) break;
    // The depth of an interface names the interface, even where the mesh has it a few metres too deep.
    const bool named = std::abs(layers.front().top - depth - layers[layer].top) < on_interface;
    const double leeway = named ? sphere_error(lattice.layering(), layers[layer]) : 0;
    for (const Element& element : lattice.elements_at(*point, layer)) {
      const Shape shape = deformed_shape(lattice, element, earth);
      Vec3 reference = shape.invert(target);
      for (int d = 0; d < 3; ++d) reference[d] = std::clamp(reference[d], -1.0, 1.0);
      const double miss = norm(shape.at(reference).position - target);
      if (!best || miss < best->miss + on_interface + (best->element.layer < layer ? leeway : 0)) {
        best = {element, reference, miss};
      }
    }
  }
  return best;
}

Patch patch_around(const Lattice& lattice, const Location& location, Vec3 direction, double reach) {
  const int layer = location.element.layer;
  const std::optional<ChunkPoint> point = find_within(lattice, direction, reach);
  Patch patch{.reference = location.reference};
  if (!point || !lattice.layers()[layer].is_plain()) {
    patch.elements.push_back(location.element);
    return patch;
  }
  const std::array<int, 2> width = lattice.cell_width(point->chunk, layer);
  ChunkPoint first = *point;
  for (int d = 0; d < 2; ++d) {
    if (point->at[d] + width[d] < lattice.chunk_width(point->chunk)[d]) ++patch.size[d];
    if (point->at[d] < width[d]) continue;
    ++patch.size[d];
    patch.reference[d] += 2;
    first.at[d] -= width[d];
  }
  for (int j = 0; j < patch.size[1]; ++j) {
    for (int i = 0; i < patch.size[0]; ++i) {
      const ChunkPoint cell{first.chunk,
                            {std::floor(first.at[0]) + i * width[0], std::floor(first.at[1]) + j * width[1]}};
      patch.elements.push_back(lattice.elements_at(cell, layer).front());
    }
  }
  return patch;
}

Vec3 direction_through(const Lattice& lattice, const Element& element) {
  Vec3 sum;
  for (const Vertex& corner : element.corners) sum += lattice.position(corner, corner);
  return normalized(sum);
}

bool may_hold(const Mesh& mesh, Vec3 direction, double reach) {
  const std::optional<ChunkPoint> point = find_within(mesh.lattice, direction, reach);
  return point && mesh.partition.column_starts.contains(mesh.lattice.column_at(*point));
}

std::optional<int> index_of(const Mesh& mesh, const Element& element, Vec3 direction, double reach) {
  const std::optional<ChunkPoint> point = find_within(mesh.lattice, direction, reach);
  if (!point) return std::nullopt;
  const auto column = mesh.partition.column_starts.find(mesh.lattice.column_at(*point));
  if (column == mesh.partition.column_starts.end()) return std::nullopt;
  for (std::size_t e = column->second; e < mesh.size() && mesh.element(e).layer <= element.layer; ++e) {
    if (mesh.element(e) == element) return static_cast<int>(e);
  }
  return std::nullopt;
}

}  // namespace lehmann
