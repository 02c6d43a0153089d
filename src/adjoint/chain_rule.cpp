#include "adjoint/chain_rule.hpp"

#include <algorithm>

#include "wave/point_media.hpp"

namespace lehmann {
namespace {

/// -adjoint displacement . acceleration, and minus the product of the two dilatations.
PointSensitivity fluid_sensitivity(const PointModel& model, const FluidPoint& point, double gradients,
                                   double pressures) {
  return {.density = static_cast<float>(-gradients * point.mobility / model.density),
          .c = static_cast<float>(-pressures * point.mass / model.c)};
}

/// What attenuation does at a point, and how that changes with 1 / Q.
struct Anelasticity {
  AnelasticModuli moduli, slopes{.unrelaxed = 0, .in_band = 0};
  double in_sponge = 1;  ///< The derivative of the loss that acts by the model's.
};

Anelasticity anelasticity(const Physics& physics, const AbsorptionBand& band, Vec3 position, double loss) {
  if (physics.attenuation == Attenuation::none) return {};
  const double effective = effective_loss(physics, position, loss);
  return {band.moduli(effective), band.slopes(effective),
          physics.sponge ? (effective_loss(physics, position, loss + 1e-6) - effective) / 1e-6 : 1};
}

/// The derivative by an isotropic shear modulus, as `relaxed_by` takes one away.
double by_shear(const LoveModuli& by) { return (4 * by.a + 4 * by.c - 2 * by.f) / 3 + by.l + by.n; }

}  // namespace

void apply_chain_rule(const Discretization& problem, const RelaxationFilter& filter, const ElementKind& kind,
                      int element, const ElementProducts& products, std::span<PointSensitivity> points,
                      std::span<StiffnessSensitivity> stiffness) {
  const std::span<const PointModel> model = problem.model.points(problem.mesh, element);
  const int count = static_cast<int>(points.size());
  const auto sum = [&](int which, int p) { return products.unit * products.strains[which * count + p]; };
  if (kind.medium == FLUID) {
    const std::array<FluidPoint, 125> fluid = fluid_points(problem, element);
    for (int p = 0; p < count; ++p) {
      points[p] = fluid_sensitivity(model[p], fluid[p], sum(0, p), products.unit * products.inertia[p]);
    }
    std::ranges::fill(stiffness, StiffnessSensitivity{});
    return;
  }
  const auto elastic = [&](int p) { return LoveModuli{-sum(0, p), -sum(1, p), -sum(2, p), -sum(3, p), -sum(4, p)}; };

  std::array<Vec3, 125> positions;
  ElementValues volumes{}, by_defect{};
  const PointValues &across = gll_basis(4).points, &upward = gll_basis(kind.levels - 1).points;
  for (int line = 0; line < 25; ++line) {
    const ShapeLine through = problem.model.shapes[element].line(across[line % 5], across[line / 5]);
    for (int k = 0; k < kind.levels; ++k) {
      const Frame frame = through.at(upward[k]);
      positions[25 * k + line] = frame.position;
      volumes[25 * k + line] = determinant(frame.tangents);
    }
  }
  const bool relaxes = kind.pattern != NO_POINTS;
  if (relaxes) {
    const double remainder = filter.remainder();
    for (int p = 0; p < count; ++p) by_defect[p] = volumes[p] * (remainder * by_shear(elastic(p)) + sum(5, p));
    by_defect = MemoryPoints(kind).interpolated(by_defect);
  }

  for (int p = 0; p < count; ++p) {
    const Anelasticity here = anelasticity(problem.physics, filter.band(), positions[p], model[p].loss);
    const auto [by, by_factor] = before_scaling(elastic(p), model[p], here.moduli.unrelaxed);
    // Every point gives up a part of its defect, and those with memory put it back beside their memory variables.
    const auto by_relaxing = [&](const AnelasticModuli& moduli) {
      if (!relaxes) return 0.0;
      return moduli.defect * filter.factor_for(moduli.shares) * by_defect[p] / volumes[p] -
             (moduli.unrelaxed - moduli.in_band) * by_shear(elastic(p));
    };
    const double by_loss = by_factor * here.slopes.unrelaxed + model[p].l * by_relaxing(here.slopes);
    points[p] = {static_cast<float>(-products.unit * products.inertia[p]),
                 static_cast<float>(by.a),
                 static_cast<float>(by.c),
                 static_cast<float>(by.l + by_relaxing(here.moduli)),
                 static_cast<float>(by.n),
                 static_cast<float>(by.f),
                 static_cast<float>(here.in_sponge * by_loss),
                 0};
    if (stiffness.empty()) continue;
    Stiffness cartesian{};
    for (int m = 0; m < general_kinds - love_kinds; ++m) cartesian[m] = -sum(love_kinds + m, p);
    const Stiffness local = local_derivatives(cartesian, positions[p]);
    std::ranges::copy(local, stiffness[p].begin());
  }
}

}  // namespace lehmann
