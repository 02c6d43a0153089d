#include "fields/field_mesh.hpp"

#include <algorithm>
#include <limits>
#include <ranges>
#include <stdexcept>

#include "base/gll.hpp"
#include "base/parallel.hpp"

namespace lehmann {

void FieldMesh::append(const FieldMesh& other) {
  if (points.size() + other.points.size() > std::numeric_limits<std::int32_t>::max()) {
    throw std::length_error("one rank cannot hold a mesh of more than 2^31 points");
  }
  const auto first = static_cast<std::int32_t>(points.size());
  points.append_range(other.points);
  numbers.append_range(other.numbers | std::views::transform([first](std::int32_t number) { return number + first; }));
}

FieldValues point_volumes(const FieldMesh& mesh) {
  constexpr std::array<std::size_t, 3> strides{1, 5, 25};
  const GllBasis& basis = gll_basis(4);
  FieldValues volumes(mesh.numbers.size());
  parallel_for(mesh.elements(), [&](std::size_t element) {
    const std::size_t first = element * FieldMesh::element_points;
    std::array<Vec3, FieldMesh::element_points> positions;
    for (std::size_t p = 0; p < positions.size(); ++p) positions[p] = mesh.position(first + p);
    for (std::size_t p = 0; p < positions.size(); ++p) {
      Mat3 tangents{};
      double weight = 1;
      for (int d = 0; d < 3; ++d) {
        const std::size_t i = p / strides[d] % 5, start = p - i * strides[d];
        for (int l = 0; l < 5; ++l) tangents[d] += basis.derivative[i][l] * positions[start + l * strides[d]];
        weight *= basis.weights[i];
      }
      volumes[first + p] = static_cast<float>(weight * std::abs(determinant(tangents)));
    }
  });
  return volumes;
}

double inner_product(std::span<const float> volumes, std::span<const float> first, std::span<const float> second) {
  double sum = 0;
  for (std::size_t i = 0; i < volumes.size(); ++i) sum += static_cast<double>(volumes[i]) * first[i] * second[i];
  return sum;
}

float largest_magnitude(std::span<const float> values) {
  float largest = 0;
  for (const float value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

}  // namespace lehmann
