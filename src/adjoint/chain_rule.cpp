#include "adjoint/chain_rule.hpp"

#include <algorithm>

#include "wave/stiffness.hpp"

namespace lehmann {
namespace {

/// -adjoint displacement . acceleration, and minus the product of the two dilatations. With gravity the solver takes
/// the fluid to be neutrally stratified whatever its density, but these are the derivatives of a real fluid.
PointSensitivity fluid_sensitivity(const Physics& physics, const PointModel& point, double gradients,
                                   double pressures) {
  const double displacement = physics.gravity ? 1 : 1 / point.density,
               dilatation = displacement * point.density / point.c;
  return {.density = static_cast<float>(-gradients * displacement * displacement),
          .c = static_cast<float>(-pressures * dilatation * dilatation)};
}

/// What attenuation does at a point, and how that changes with 1 / Q.
struct Anelasticity {
  AnelasticModuli moduli;
  double unrelaxed_slope = 0, defect_slope = 0;
};

Anelasticity anelasticity(const Physics& physics, const AbsorptionBand& band, Vec3 position, double loss) {
  if (physics.attenuation == Attenuation::none) return {};
  const double effective = effective_loss(physics, position, loss);
  const double in_sponge = physics.sponge ? (effective_loss(physics, position, loss + 1e-6) - effective) / 1e-6 : 1;
  const AnelasticModuli slopes = band.slopes(effective);
  return {band.moduli(effective), in_sponge * slopes.unrelaxed, in_sponge * slopes.defect};
}

/// The derivative by an isotropic shear modulus, as `relaxed_by` takes one away.
double by_shear(const LoveModuli& by) { return (4 * by.a + 4 * by.c - 2 * by.f) / 3 + by.l + by.n; }

}  // namespace

void apply_chain_rule(const Discretization& problem, const AbsorptionBand& band, const ElementKind& kind, int element,
                      const ElementProducts& products, std::span<PointSensitivity> points,
                      std::span<StiffnessSensitivity> stiffness) {
  const std::span<const PointModel> model = problem.model.points(problem.mesh, element);
  const int count = static_cast<int>(points.size());
  const auto sum = [&](int which, int p) { return products.unit * products.strains[which * count + p]; };
  if (kind.medium == FLUID) {
    for (int p = 0; p < count; ++p) {
      points[p] = fluid_sensitivity(problem.physics, model[p], sum(0, p), products.unit * products.inertia[p]);
    }
    std::fill(stiffness.begin(), stiffness.end(), StiffnessSensitivity{});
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
  // Every point gives up a share of its defect, and those with memory put it back beside their memory variables.
  if (kind.pattern != NO_POINTS) {
    const AnelasticModuli typical = band.slopes(model[count / 2].loss);
    const double share = (typical.unrelaxed - typical.in_band) / typical.defect;
    for (int p = 0; p < count; ++p) by_defect[p] = volumes[p] * (share * by_shear(elastic(p)) + sum(5, p));
    by_defect = MemoryPoints(kind).interpolated(by_defect);
    for (int p = 0; p < count; ++p) by_defect[p] = by_defect[p] / volumes[p] - share * by_shear(elastic(p));
  }

  for (int p = 0; p < count; ++p) {
    const Anelasticity here = anelasticity(problem.physics, band, positions[p], model[p].loss);
    const auto [by, by_factor] = before_scaling(elastic(p), model[p], here.moduli.unrelaxed);
    points[p] = {static_cast<float>(-products.unit * products.inertia[p]),
                 static_cast<float>(by.a),
                 static_cast<float>(by.c),
                 static_cast<float>(by.l + by_defect[p] * here.moduli.defect),
                 static_cast<float>(by.n),
                 static_cast<float>(by.f),
                 static_cast<float>(by_factor * here.unrelaxed_slope + by_defect[p] * model[p].l * here.defect_slope),
                 0};
    if (stiffness.empty()) continue;
    Stiffness cartesian{};
    for (int m = 0; m < general_kinds - love_kinds; ++m) cartesian[m] = -sum(love_kinds + m, p);
    const Stiffness local = local_derivatives(cartesian, positions[p]);
    std::copy(local.begin(), local.end(), stiffness[p].begin());
  }
}

}  // namespace lehmann
