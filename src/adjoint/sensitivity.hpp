/// How a misfit chi changes with the model on the mesh, and the sources that define the misfit.
#pragma once

#include <array>
#include <vector>

#include "mesher/mesh_model.hpp"
#include "wave/problem.hpp"

namespace lehmann {

/// The misfit's derivative by one seismogram s [m]:  delta chi = sum over components of integral(force delta s dt).
struct AdjointSource {
  Receiver receiver;
  TimeGrid grid;                            ///< Any grid, in forward time.
  std::array<std::vector<float>, 3> force;  ///< Along the receiver's axes. An empty component is zero.
};

/// The derivatives at one point by each member of its PointModel, which is at 1 Hz, with the others held fixed:
///
///     delta chi = integral(density delta rho + a delta A + ... + loss delta(1 / Q)) dV
///
/// with V in km³, rho in g/cm³ and the moduli in GPa. They are those of a radially anisotropic medium even where the
/// model is isotropic. A fluid has `density`, and in `c` the derivative by its bulk modulus; its other members are
/// zero.
struct PointSensitivity {
  float density, a, c, l, n, f, loss;
  /// The integral of the product of the two fields' accelerations, in m/s² for a force in N, if it was asked for.
  float hessian;
};

/// The derivatives by the 21 constants, in the order and on the axes of `Stiffness`, per km³ and GPa.
using StiffnessSensitivity = std::array<float, 21>;

/// Integrals of products of the two fields' strain rates, in 1/s for a force in N: the members of `HessianProducts`
/// (physics/sensitivity_point.h).
using StrainHessian = std::array<float, 3>;

/// The derivative by the height h [km] of a discontinuity, at the 5 x 5 points of one face of it:
///
///     delta chi = integral(height h dA)
///
/// h is measured along the normal, and A is in km².
struct BoundarySensitivity {
  int element;  ///< Above the face.
  std::array<float, 25> height;
};

/// On this rank's elements, each with its own points, in the order of `Mesh::points`.
struct Sensitivity {
  std::vector<std::size_t> starts;  ///< Of each element in the arrays, and their end.
  LargeVector<PointSensitivity> points;
  LargeVector<StiffnessSensitivity> stiffness;  ///< Empty unless asked for; zero in a fluid.
  LargeVector<StrainHessian> strain_hessian;    ///< Likewise.
  /// By ascending element; empty unless asked for. See `discontinuities` in adjoint/boundary_products.hpp.
  std::vector<BoundarySensitivity> boundaries;
};

}  // namespace lehmann
