/// SPECFEM3D_GLOBE's kernels, by its names, from the misfit's derivatives by density and moduli.
///
/// Unless its line says otherwise, a kernel is for a relative change:  delta chi = integral(K delta ln m dV),  with V
/// in km³. Tromp, Tape & Liu (2005), Geophys. J. Int. 160; Sieminski et al. (2007), Geophys. J. Int. 168.
#pragma once

#include <string_view>
#include <vector>

#include "adjoint/sensitivity.hpp"
#include "formats/slices.hpp"

namespace lehmann {

enum class KernelSet { isotropic, radial, azimuthal, general };

KernelSet chosen_kernel_set(const Parameters& parameters);

/// All that the kernels at one point are made of.
struct KernelPoint {
  const PointModel& model;
  const PointSensitivity& by;
  const StiffnessSensitivity* by_stiffness;  ///< For the azimuthal and the general set.
  const StrainHessian* strain_hessian;       ///< With APPROXIMATE_HESS_KL.
  double reference_shear;                    ///< mu0 [GPa], for the azimuthal set.
};

struct KernelFormula {
  std::string_view name;
  double (*value)(const KernelPoint& point, int component);
  int components = 1;
  bool needs_reference = false;  ///< Whether it reads `reference_shear`.
};

/// Those that the Par_file asks for in one region. The cores always have isotropic ones.
std::vector<KernelFormula> kernel_formulas(const Parameters& parameters, SliceRegion region);

}  // namespace lehmann
