/// The mesh on which a model or a kernel is given. A *field* has one value for each point of each element, so it may
/// jump from one element to the next.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/vector.hpp"
#include "runtime/device.hpp"

namespace lehmann {

using FieldValues = std::vector<float>;

/// Hexahedra of 5 x 5 x 5 Gauss-Lobatto-Legendre points, the first index fastest, about the planet's centre.
struct FieldMesh {
  static constexpr std::size_t element_points = 125;

  std::vector<Float4> points;         ///< x, y and z [km].
  std::vector<std::int32_t> numbers;  ///< Of each element's points.

  [[nodiscard]] std::size_t elements() const { return numbers.size() / element_points; }
  /// Where a field has the value with this index.
  [[nodiscard]] Vec3 position(std::size_t index) const {
    const Float4& point = points[numbers[index]];
    return {point.x, point.y, point.z};
  }
  /// Adds another mesh's elements, without joining any points. Throws std::length_error beyond 2^31 points.
  void append(const FieldMesh& other);
};

/// The volume [km³] that each value stands for: its quadrature weight times the Jacobian.
FieldValues point_volumes(const FieldMesh& mesh);

/// The integral of the product of two fields.
double inner_product(std::span<const float> volumes, std::span<const float> first, std::span<const float> second);

float largest_magnitude(std::span<const float> values);

}  // namespace lehmann
