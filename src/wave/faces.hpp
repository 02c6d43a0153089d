/// The points of an element's face, and what an absorbing one does there.
#pragma once

#include <vector>

#include "wave/problem.hpp"

namespace lehmann {

struct FacePoint {
  int local;  ///< In the element.
  Vec3 position;
  Vec3 area;  ///< Outward, with the quadrature's weight.
};

std::vector<FacePoint> quadrature_of(const Discretization& problem, Face face);

/// An absorbing face has a plane wave's traction,  -(normal n n + tangential (I - n n)) . v  (Clayton & Engquist 1977,
/// Bull. Seism. Soc. Am. 67, 1529-1540). A solid's impedances are rho vp and rho vs, with the horizontal speeds. A
/// fluid's potential has one, and it stands for both.
struct Impedance {
  double normal, tangential;
};

/// What C11, C12, C22 and C66, by their places in a `Stiffness`, add to A and N in the mean over all azimuths.
struct HorizontalShare {
  int constant;
  double of_a, of_n;
};
inline constexpr HorizontalShare horizontal_shares[] = {
    {0, 0.375, 0.125}, {1, 0.25, -0.25}, {6, 0.375, 0.125}, {20, 0.5, 0.5}};

/// Of each point of an element.
std::vector<Impedance> impedances_of(const Discretization& problem, int element);

}  // namespace lehmann
