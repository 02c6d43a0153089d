#include "formats/kernel_sets.hpp"

#include <cmath>

#include "base/units.hpp"
#include "formats/model_fields.hpp"

namespace lehmann {
namespace {
namespace kernel {

using At = const KernelPoint&;

/// At fixed moduli.
double density(At p, int) { return double{p.model.density} * p.by.density; }
double quality(At p, int) { return -double{p.model.loss} * p.by.loss; }
/// SPECFEM3D_GLOBE scales the integral by 2e9 / (pi G), with G in SI units.
double hessian(At p, int) { return p.by.hessian * 2e9 / (pi * gravitational_constant * 1e-3); }

/// SPECFEM3D_GLOBE leaves these in its own units, which makes them  pi G rho² R³ / sqrt(pi G rho)  times those in SI.
double strain_hessian(At p, int kind) {
  constexpr double mean_density = 5514.3, radius = 6371e3;
  const double rate = std::sqrt(pi * gravitational_constant * 1e-3 * mean_density);
  return (*p.strain_hessian)[kind] * rate * mean_density * radius * radius * radius;
}
double hessian_rho(At p, int) { return strain_hessian(p, 0); }
double hessian_kappa(At p, int) { return 3 * strain_hessian(p, 1); }
/// Four times the products of the deviator's diagonal, and of the three strains above it.
double hessian_mu(At p, int) { return strain_hessian(p, 2) + 2 * (strain_hessian(p, 0) - strain_hessian(p, 1) / 3); }

/// An isotropic change of the stiffness, relative to the moduli that vertical waves feel.
namespace isotropic {

double by_bulk(At p) { return double{p.by.a} + p.by.c + p.by.f; }
double kappa(At p, int) { return (p.model.c - 4.0 / 3 * p.model.l) * by_bulk(p); }
double mu(At p, int) { return p.model.l * ((4.0 * p.by.a + 4.0 * p.by.c - 2.0 * p.by.f) / 3 + p.by.l + p.by.n); }
double rho(At p, int) { return density(p, 0) + kappa(p, 0) + mu(p, 0); }
double alpha(At p, int) { return 2 * p.model.c * by_bulk(p); }
double beta(At p, int) { return 2 * (mu(p, 0) - 4.0 / 3 * p.model.l * by_bulk(p)); }
double bulk_c(At p, int) { return 2 * kappa(p, 0); }
double bulk_beta(At p, int) { return 2 * mu(p, 0); }

}  // namespace isotropic

/// F = eta (A - 2 L) follows A and L.
namespace radial {

double eta_times_by_f(At p) {
  return (p.model.a == 2 * p.model.l ? 1 : p.model.f / (p.model.a - 2.0 * p.model.l)) * p.by.f;
}
double alphav(At p, int) { return 2.0 * p.model.c * p.by.c; }
double alphah(At p, int) { return 2 * p.model.a * (p.by.a + eta_times_by_f(p)); }
double betav(At p, int) { return 2 * p.model.l * (p.by.l - 2 * eta_times_by_f(p)); }
double betah(At p, int) { return 2.0 * p.model.n * p.by.n; }
double eta(At p, int) { return double{p.model.f} * p.by.f; }
double alpha(At p, int) { return alphav(p, 0) + alphah(p, 0); }
double beta(At p, int) { return betav(p, 0) + betah(p, 0); }
/// Density at fixed speeds scales every modulus, as the four speeds together do twice over.
double rho(At p, int) { return density(p, 0) + (alpha(p, 0) + beta(p, 0)) / 2; }

/// The part of the P modulus  kappa + 4 shear / 3  that is due to shear.
double shear_part(At p, double shear) { return 4 * shear / (3 * p.model.c + 4 * (shear - p.model.l)); }
double bulk_betav(At p, int) { return betav(p, 0) + shear_part(p, p.model.l) * alphav(p, 0); }
double bulk_betah(At p, int) { return betah(p, 0) + shear_part(p, p.model.n) * alphah(p, 0); }
double bulk_beta(At p, int) { return bulk_betav(p, 0) + bulk_betah(p, 0); }
double bulk_c(At p, int) { return alpha(p, 0) + beta(p, 0) - bulk_beta(p, 0); }

}  // namespace radial

/// Per change of  G' = G / mu0,  with  C55, C44 = L +- Gc  and  C45 = -Gs.
double gc_prime(At p, int) { return p.reference_shear * ((*p.by_stiffness)[voigt_55] - (*p.by_stiffness)[voigt_44]); }
double gs_prime(At p, int) { return -p.reference_shear * (*p.by_stiffness)[voigt_45]; }

/// Per GPa, and per kg/m³.
double constant(At p, int index) { return (*p.by_stiffness)[index]; }
double absolute_density(At p, int) { return p.by.density / 1000.0; }

}  // namespace kernel

std::vector<KernelFormula> elastic_formulas(KernelSet set, SliceRegion region) {
  using namespace kernel;
  std::vector<KernelFormula> formulas;
  const auto add = [&](std::initializer_list<KernelFormula> more) { formulas.insert(formulas.end(), more); };
  if (region != SliceRegion::crust_and_mantle || set == KernelSet::isotropic) {
    using namespace isotropic;
    add({{"rho", rho}, {"alpha", alpha}});
    if (region != SliceRegion::outer_core) add({{"beta", beta}});
    if (region == SliceRegion::crust_and_mantle) {
      add({{"rhonotprime", density}, {"kappa", kappa}, {"mu", mu}, {"bulk_c", bulk_c}, {"bulk_beta", bulk_beta}});
    }
  } else if (set == KernelSet::general) {
    add({{"rho", absolute_density}, {"cijkl", constant, std::tuple_size_v<StiffnessSensitivity>}});
  } else {
    using namespace radial;
    add({{"rho", rho}, {"alphav", alphav}, {"alphah", alphah}, {"betav", betav}, {"betah", betah}, {"eta", eta}});
    add({{"bulk_c", bulk_c}, {"bulk_betav", bulk_betav}, {"bulk_betah", bulk_betah}});
    if (set == KernelSet::radial) add({{"alpha", alpha}, {"beta", beta}, {"bulk_beta", bulk_beta}});
    if (set == KernelSet::azimuthal) add({{"Gc_prime", gc_prime, 1, true}, {"Gs_prime", gs_prime, 1, true}});
  }
  return formulas;
}

}  // namespace

KernelSet chosen_kernel_set(const Parameters& parameters) {
  if (parameters.flag("SAVE_AZIMUTHAL_ANISO_KL_ONLY")) return KernelSet::azimuthal;
  if (parameters.flag("SAVE_TRANSVERSE_KL_ONLY")) return KernelSet::radial;
  return parameters.flag("ANISOTROPIC_KL") ? KernelSet::general : KernelSet::isotropic;
}

std::vector<KernelFormula> kernel_formulas(const Parameters& parameters, SliceRegion region) {
  std::vector<KernelFormula> formulas = elastic_formulas(chosen_kernel_set(parameters), region);
  if (parameters.flag("ATTENUATION") && region != SliceRegion::outer_core) formulas.push_back({"qmu", kernel::quality});
  if (parameters.flag("APPROXIMATE_HESS_KL") && region == SliceRegion::crust_and_mantle) {
    using namespace kernel;
    formulas.insert(
        formulas.end(),
        {{"hess", hessian}, {"hess_rho", hessian_rho}, {"hess_kappa", hessian_kappa}, {"hess_mu", hessian_mu}});
  }
  return formulas;
}

}  // namespace lehmann
