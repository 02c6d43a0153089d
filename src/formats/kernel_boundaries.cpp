#include "formats/kernel_boundaries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "adjoint/boundary_products.hpp"
#include "base/gll.hpp"
#include "formats/mesh_output.hpp"

namespace lehmann {
namespace {

/// SPECFEM3D_GLOBE's boundary kernels are so many times those for km² of area and km of height.
constexpr float boundary_file_factor = 1000;

/// SPECFEM3D_GLOBE's five names where they apply, and the depth in km for any other.
std::string boundary_name(const RadialModel& reference, const Lattice& lattice, int layer) {
  const auto depth_of = [&](int above) { return reference.radius() - lattice.layers()[above].bottom; };
  const auto is_at = [&](double radius) { return std::abs(lattice.layers()[layer].bottom - radius) < 1e-6; };
  if (is_at(reference.core_radius())) return "CMB";
  if (is_at(reference.inner_core_radius())) return "ICB";
  if (is_at(reference.moho_radius())) return "moho";
  const std::vector<int> all = discontinuities(lattice, reference);
  for (const int nominal : {400, 670}) {
    const auto distance = [&](int above) { return std::abs(depth_of(above) - nominal); };
    const auto nearest = std::ranges::min_element(all, [&](int a, int b) { return distance(a) < distance(b); });
    if (*nearest == layer && distance(layer) <= 30) return fmt::format("d{}", nominal);
  }
  return fmt::format("d{:g}", depth_of(layer));
}

/// Null if the element's bottom is not on a discontinuity.
const BoundarySensitivity* face_under(const Sensitivity& sensitivity, std::size_t element) {
  const auto found = std::ranges::partition_point(
      sensitivity.boundaries, [&](const auto& face) { return face.element < static_cast<int>(element); });
  return found != sensitivity.boundaries.end() && found->element == static_cast<int>(element) ? &*found : nullptr;
}

/// For each point of an element's bottom: x, y and z over the planet's radius, and the area [km²] that it stands for.
void fill_face_points(const Shape& shape, double radius, std::span<float> values) {
  const GllBasis& basis = gll_basis(highest_degree);
  for (std::size_t line = 0; line < 25; ++line) {
    const auto [position, tangents] = shape.at({basis.points[line % 5], basis.points[line / 5], -1});
    for (int axis = 0; axis < 3; ++axis) values[4 * line + axis] = static_cast<float>(position[axis] / radius);
    values[4 * line + 3] =
        static_cast<float>(norm(cross(tangents[0], tangents[1])) * basis.weights[line % 5] * basis.weights[line / 5]);
  }
}

}  // namespace

void add_boundary_files(const RadialModel& reference, const Mesh& mesh, const MeshModel& model,
                        const Sensitivity& sensitivity, std::vector<KernelFile>& files) {
  const auto kernel = [&](std::size_t element, std::span<float> values) {
    const std::array<float, 25>& height = face_under(sensitivity, element)->height;
    std::ranges::transform(height, values.begin(), [](float k) { return boundary_file_factor * k; });
  };
  const auto points = [&](std::size_t element, std::span<float> values) {
    fill_face_points(model.shapes[element], reference.radius(), values);
  };
  for (const int layer : discontinuities(mesh.lattice, reference)) {
    const auto holds = [&, layer](std::size_t element) {
      return mesh.element(element).layer == layer && face_under(sensitivity, element) != nullptr;
    };
    const SliceRegion region = slice_regions(mesh.lattice)[layer];
    const std::string name = boundary_name(reference, mesh.lattice, layer);
    files.push_back({region, name + "_kernel", slice_points_per_face, kernel, holds});
    files.push_back({region, name + "_points", 4 * slice_points_per_face, points, holds});
  }
}

}  // namespace lehmann
