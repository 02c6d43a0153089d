#include "wave/placement.hpp"

#include <limits>

#include "base/gll.hpp"
#include "base/parallel.hpp"
#include "mesher/locator.hpp"

namespace lehmann {
namespace {

/// Adds  moment . grad(polynomial)  at a place to the weight of each of the element's points.
void add_moment(const Shape& shape, const GllBasis& upward, Vec3 reference, const Mat3& moment,
                std::vector<Vec3>& weights) {
  const GllBasis& across = gll_basis(4);
  const std::array values{across.values_at(reference.x), across.values_at(reference.y), upward.values_at(reference.z)};
  const std::array slopes{across.slopes_at(reference.x), across.slopes_at(reference.y), upward.slopes_at(reference.z)};
  const Mat3 tangents = shape.at(reference).tangents, to_force = moment * transposed(cofactors(tangents));
  const double volume = determinant(tangents);
  for (std::size_t p = 0; p < weights.size(); ++p) {
    const std::size_t i = p % 5, j = p / 5 % 5, k = p / 25;
    const Vec3 slope{slopes[0][i] * values[1][j] * values[2][k], values[0][i] * slopes[1][j] * values[2][k],
                     values[0][i] * values[1][j] * slopes[2][k]};
    weights[p] += to_force * slope / volume;
  }
}

}  // namespace

Placement place_sites(const Discretization& problem, std::span<const Site> sites, const Communicator& ranks) {
  Placement placement{{}, std::vector(sites.size(), std::numeric_limits<double>::infinity())};
  std::vector<std::optional<PlacedSite>> found(sites.size());
  parallel_for(sites.size(), [&](std::size_t s) {
    const auto [direction, depth] = sites[s];
    if (!may_hold(problem.mesh, direction, site_tolerance)) return;
    const auto location = locate(problem.mesh.lattice, problem.earth, direction, depth, site_tolerance);
    if (!location || location->miss > site_tolerance) return;
    if (const auto element = index_of(problem.mesh, location->element, direction, site_tolerance)) {
      found[s] = {static_cast<int>(s), *element, location->reference};
      placement.misses[s] = location->miss;
    }
  });
  for (const auto& site : found) {
    if (site) placement.own.push_back(*site);
  }
  ranks.min(placement.misses);
  return placement;
}

std::vector<double> value_weights(const Discretization& problem, const PlacedSite& site) {
  const Layer& layer = problem.mesh.layer_of(site.element);
  const PointValues xi = gll_basis(4).values_at(site.reference.x), eta = gll_basis(4).values_at(site.reference.y);
  const PointValues zeta = gll_basis(layer.radial_degree).values_at(site.reference.z);
  std::vector<double> weights(layer.points());
  for (std::size_t p = 0; p < weights.size(); ++p) weights[p] = xi[p % 5] * eta[p / 5 % 5] * zeta[p / 25];
  return weights;
}

std::vector<Vec3> moment_weights(const Discretization& problem, const PlacedSite& site, const Mat3& moment) {
  const Layer& layer = problem.mesh.layer_of(site.element);
  const Shape& shape = problem.model.shapes[site.element];
  const GllBasis& upward = gll_basis(layer.radial_degree);
  std::vector<Vec3> weights(layer.points());
  if (!layer.averaged) {
    add_moment(shape, upward, site.reference, moment, weights);
    return weights;
  }

  const Vec3 position = shape.at(site.reference).position;
  const double radius = std::lerp(layer.bottom, layer.top, (1 + site.reference.z) / 2) - 1e-5;
  const std::unique_ptr<Column> column = problem.earth.column();
  column->move_to(normalized(position));
  const PointModel local = point_model(column->material(radius, problem.earth.reference().shell_at(radius)));
  const Mat3 axes = south_east_up(latitude_of(position), longitude_of(position));
  const PointValues xi = gll_basis(4).values_at(site.reference.x), eta = gll_basis(4).values_at(site.reference.y);
  const PointValues zeta = upward.values_at(site.reference.z);
  for (int k = 0; k < upward.size; ++k) {
    double c = 0, f = 0, l = 0;
    for (int line = 0; line < 25; ++line) {
      const PointModel& point = problem.model.points(problem.mesh, site.element)[25 * k + line];
      const double weight = xi[line % 5] * eta[line / 5];
      c += weight * point.c, f += weight * point.f, l += weight * point.l;
    }
    Mat3 m = axes * moment * transposed(axes);
    m[0].x += m[2].z * (f - local.f) / local.c;
    m[1].y += m[2].z * (f - local.f) / local.c;
    m[2].z *= c / local.c;
    for (double* shear : {&m[0].z, &m[1].z, &m[2].x, &m[2].y}) *shear *= l / local.l;
    for (Vec3& row : m) row = zeta[k] * row;
    add_moment(shape, upward, {site.reference.x, site.reference.y, upward.points[k]}, transposed(axes) * m * axes,
               weights);
  }
  return weights;
}

}  // namespace lehmann
