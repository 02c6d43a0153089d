#include "mesher/shape.hpp"

#include <algorithm>

namespace lehmann {
namespace {

/// Three values at -1, 0 and 1 become the coefficients of 1, x and x².
void to_monomials(Vec3& low, Vec3& middle, Vec3& high) {
  const Vec3 constant = middle, slope = 0.5 * (high - low), curvature = 0.5 * (high + low) - middle;
  low = constant, middle = slope, high = curvature;
}

/// The polynomial through the nine nodes of an element's top or bottom. A node depends only on the vertices around
/// it, so neighbours agree. An edge that is some element's zeta direction has to be straight in all of them.
template <class Deform>
std::array<Vec3, 9> face_polynomial(const Lattice& lattice, const Vertex* corners, Deform deform) {
  const bool straight_xi = lattice.is_straight(corners[0], corners[1]);
  const bool straight_eta = lattice.is_straight(corners[0], corners[2]);
  std::array<Vec3, 9> nodes;
  for (int j = 0; j < 3; j += straight_eta ? 2 : 1) {
    for (int i = 0; i < 3; i += straight_xi ? 2 : 1) {
      nodes[i + 3 * j] =
          deform(lattice.position(corners[i / 2 + 2 * (j / 2)], corners[(i + 1) / 2 + 2 * ((j + 1) / 2)]));
    }
    if (straight_xi) nodes[1 + 3 * j] = 0.5 * (nodes[0 + 3 * j] + nodes[2 + 3 * j]);
  }
  for (int i = 0; i < 3 && straight_eta; ++i) nodes[i + 3] = 0.5 * (nodes[i] + nodes[i + 6]);
  for (int row = 0; row < 9; row += 3) to_monomials(nodes[row], nodes[row + 1], nodes[row + 2]);
  for (int i = 0; i < 3; ++i) to_monomials(nodes[i], nodes[i + 3], nodes[i + 6]);
  return nodes;
}

template <class Deform>
Shape shape_through_nodes(const Lattice& lattice, const Element& element, Deform deform) {
  const auto bottom = face_polynomial(lattice, element.corners.data(), deform);
  const auto top = face_polynomial(lattice, &element.corners[4], deform);
  Shape shape;
  for (int m = 0; m < 9; ++m) {
    shape.coefficients[m] = 0.5 * (top[m] + bottom[m]);
    shape.coefficients[m + 9] = 0.5 * (top[m] - bottom[m]);
  }
  return shape;
}

}  // namespace

ShapeLine Shape::line(double xi, double eta) const {
  std::array<Vec3, 2> value, by_xi, by_eta;
  for (int c = 0; c < 2; ++c) {
    std::array<Vec3, 3> row, slope;
    for (int b = 0; b < 3; ++b) {
      const Vec3* terms = &coefficients[3 * b + 9 * c];
      row[b] = terms[0] + xi * (terms[1] + xi * terms[2]);
      slope[b] = terms[1] + 2 * xi * terms[2];
    }
    value[c] = row[0] + eta * (row[1] + eta * row[2]);
    by_xi[c] = slope[0] + eta * (slope[1] + eta * slope[2]);
    by_eta[c] = row[1] + 2 * eta * row[2];
  }
  return {{value[0], {by_xi[0], by_eta[0], value[1]}}, by_xi[1], by_eta[1]};
}

Vec3 Shape::invert(Vec3 position) const {
  Vec3 reference;
  for (int iteration = 0; iteration < 30; ++iteration) {
    const Frame frame = at(reference);
    const Vec3 change = cofactors(frame.tangents) * (position - frame.position) / determinant(frame.tangents);
    // The map may fold far outside the element.
    for (int d = 0; d < 3; ++d) reference[d] = std::clamp(reference[d] + change[d], -1.5, 1.5);
    if (dot(change, change) < 1e-20) break;
  }
  return reference;
}

Shape undeformed_shape(const Lattice& lattice, const Element& element) {
  return shape_through_nodes(lattice, element, [](Vec3 position) { return position; });
}

Shape deformed_shape(const Lattice& lattice, const Element& element, const EarthModel& earth) {
  const double footprint = node_spacing(lattice);
  return shape_through_nodes(lattice, element, [&](Vec3 position) {
    const double radius = norm(position);
    if (radius == 0) return position;
    const Vec3 direction = position / radius;
    return earth.deformed_radius(direction, radius, footprint) * direction;
  });
}

double node_spacing(const Lattice& lattice) {
  const Layering& layering = lattice.layering();
  return std::max(layering.angles[0] / layering.cells[0], layering.angles[1] / layering.cells[1]) / 2;
}

}  // namespace lehmann
