#include "wave/point_media.hpp"

#include <algorithm>

#include "base/gll.hpp"
#include "mesher/averaging.hpp"

namespace lehmann {
namespace {

/// Visits each of an element's points with its index, its direction from the centre, and with gravity the reference
/// model's density and g / r there; both are 0 without.
template <class Visit>
void for_each_hydrostatic_point(const Discretization& problem, int element, Visit visit) {
  const Layer& layer = problem.mesh.layer_of(element);
  const GllBasis &across = gll_basis(4), &upward = gll_basis(layer.radial_degree);
  const RadialModel& hydrostatic = problem.earth.reference().hydrostatic();
  const PointValues mean_density = layer.averaged ? average_density(hydrostatic, layer) : PointValues{};
  const Shape shape = layer.is_plain() ? problem.model.shapes[element]
                                       : undeformed_shape(problem.mesh.lattice, problem.mesh.element(element));
  const Shell& shell = hydrostatic.shells()[hydrostatic.shell_at((layer.bottom + layer.top) / 2)];
  PointValues density{}, pull{};
  for (int line = 0; line < 25; ++line) {
    const ShapeLine through = shape.line(across.points[line % 5], across.points[line / 5]);
    for (int k = 0; k < upward.size; ++k) {
      const Vec3 position = through.at(upward.points[k]).position;
      if (problem.physics.gravity && (line == 0 || !layer.is_plain())) {
        const double radius = std::max(
            1.0, layer.is_plain() ? std::lerp(layer.bottom, layer.top, (1 + upward.points[k]) / 2) : norm(position));
        density[k] = layer.averaged ? mean_density[k] : shell.at(std::clamp(radius, shell.bottom, shell.top)).density;
        pull[k] = hydrostatic.gravity(radius) / radius;
      }
      visit(25 * k + line, position, density[k], pull[k]);
    }
  }
}

}  // namespace

std::array<SolidPoint, 125> solid_points(const Discretization& problem, const AbsorptionBand& band, int element) {
  const Physics& physics = problem.physics;
  const bool relaxes = physics.attenuation == Attenuation::full;
  const std::span<const PointModel> model = problem.model.points(problem.mesh, element);
  std::array<SolidPoint, 125> points;
  for_each_hydrostatic_point(problem, element, [&](int p, Vec3 position, double density, double pull) {
    const double loss = effective_loss(physics, position, model[p].loss);
    const AnelasticModuli anelastic = physics.attenuation == Attenuation::none ? AnelasticModuli{} : band.moduli(loss);
    const double left_out = relaxes ? anelastic.unrelaxed - anelastic.in_band : 0;
    points[p] = {.position = position,
                 .moduli = relaxed_by(scaled_in_shear(model[p], anelastic.unrelaxed), left_out * model[p].l),
                 .defect = relaxes ? 2 * anelastic.defect * model[p].l : 0,
                 .loss = loss,
                 .weight = density * pull,
                 .attraction = 4 * pi * gravitational_constant * density * density};
  });
  return points;
}

std::array<FluidPoint, 125> fluid_points(const Discretization& problem, int element) {
  const std::span<const PointModel> model = problem.model.points(problem.mesh, element);
  std::array<FluidPoint, 125> points{};
  for_each_hydrostatic_point(problem, element, [&](int p, Vec3, double density, double) {
    const double rho0 = problem.physics.gravity ? density : 1;
    points[p] = {rho0, rho0 * rho0 / model[p].density, rho0 * rho0 / model[p].c};
  });
  return points;
}

std::array<Float4, MATERIAL_ROWS(GENERAL)> material_rows(const Discretization& problem, int element, int index,
                                                         const SolidPoint& point, Medium medium) {
  const LoveModuli& m = point.moduli;
  if (medium != GENERAL) {
    return {
        record_of(m.a - 2 * m.n, m.n, point.weight, point.attraction),
        medium == RADIAL ? record_of(m.f - m.a + 2 * m.n, 2 * (m.l - m.n), m.a + m.c - 2 * m.f - 4 * m.l) : Float4{}};
  }
  const auto& extra = problem.model.layers[problem.mesh.element(element).layer].extra;
  const Stiffness c = cartesian_stiffness(
      m, extra.empty() ? ExtraStiffness{} : extra[problem.model.offset(problem.mesh, element) + index], point.position);
  std::array<Float4, MATERIAL_ROWS(GENERAL)> rows{record_of(c[0], c[1], point.weight, point.attraction)};
  for (std::size_t r = 1; r < rows.size(); ++r) {
    rows[r] = record_of(c[4 * r - 2], c[4 * r - 1], c[4 * r], r + 1 < rows.size() ? c[4 * r + 1] : 0);
  }
  return rows;
}

}  // namespace lehmann
