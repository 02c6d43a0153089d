/// The geometry of an element.
#pragma once

#include <array>

#include "base/vector.hpp"
#include "mesher/lattice.hpp"

namespace lehmann {

/// A position [km] and its derivatives by xi, eta and zeta, as rows.
struct Frame {
  Vec3 position;
  Mat3 tangents;
};

/// One line of constant xi and eta through an element.
struct ShapeLine {
  Frame middle;  ///< At zeta = 0.
  Vec3 xi_slope, eta_slope;

  [[nodiscard]] Frame at(double zeta) const {
    const auto& [xi, eta, up] = middle.tangents;
    return {middle.position + zeta * up, {xi + zeta * xi_slope, eta + zeta * eta_slope, up}};
  }
};

/// The map from the reference cube: quadratic in xi and eta, and linear in zeta. Radii are straight lines, so nothing
/// is lost against 27 nodes, and the kernels rebuild the geometry from a third less data in half the work.
struct Shape {
  std::array<Vec3, 18> coefficients;  ///< Of xi^a eta^b zeta^c at [a + 3 b + 9 c].

  [[nodiscard]] ShapeLine line(double xi, double eta) const;
  [[nodiscard]] Frame at(Vec3 reference) const { return line(reference.x, reference.y).at(reference.z); }
  /// The reference coordinates of a position in or near the element.
  [[nodiscard]] Vec3 invert(Vec3 position) const;
};

/// The element in the planet's undeformed sphere, where its material is defined.
Shape undeformed_shape(const Lattice& lattice, const Element& element);
/// The element with topography and ellipticity.
Shape deformed_shape(const Lattice& lattice, const Element& element, const EarthModel& earth);

/// The angle between the nodes of the surface, over which topography is averaged.
double node_spacing(const Lattice& lattice);

}  // namespace lehmann
