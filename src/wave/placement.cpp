#include "wave/placement.hpp"

#include <limits>

#include "base/gll.hpp"
#include "base/parallel.hpp"
#include "mesher/locator.hpp"

namespace lehmann {
namespace {

/// The site and its distance from where it was put, if this rank has it.
std::optional<std::pair<PlacedSite, double>> place_here(const Discretization& problem, const Site& site, int index) {
  if (!may_hold(problem.mesh, site.direction, site_tolerance)) return std::nullopt;
  const auto location = locate(problem.mesh.lattice, problem.earth, site.direction, site.depth, site_tolerance);
  if (!location || location->miss > site_tolerance) return std::nullopt;
  const auto element = index_of(problem.mesh, location->element, site.direction, site_tolerance);
  if (!element) return std::nullopt;
  return {{{index, *element, location->reference}, location->miss}};
}

}  // namespace

Placement place_sites(const Discretization& problem, std::span<const Site> sites, const Communicator& ranks) {
  Placement placement{{}, std::vector(sites.size(), std::numeric_limits<double>::infinity())};
  std::vector<std::optional<std::pair<PlacedSite, double>>> found(sites.size());
  parallel_for(sites.size(), [&](std::size_t s) { found[s] = place_here(problem, sites[s], static_cast<int>(s)); });
  for (const auto& site : found) {
    if (!site) continue;
    placement.own.push_back(site->first);
    placement.misses[site->first.index] = site->second;
  }
  ranks.min(placement.misses);
  return placement;
}

Load receiver_load(const Discretization& problem, const Site& site, Vec3 axis) {
  const auto placed = place_here(problem, site, 0);
  if (!placed) return {};
  const std::span<const int> points = problem.mesh.points(placed->first.element);
  Load load{{points.begin(), points.end()}};
  for (const double weight : value_weights(problem, placed->first)) load.forces.push_back(weight * axis);
  return load;
}

std::vector<double> value_weights(const Discretization& problem, const PlacedSite& site) {
  const Layer& layer = problem.mesh.layer_of(site.element);
  const PointValues xi = gll_basis(4).values_at(site.reference.x), eta = gll_basis(4).values_at(site.reference.y);
  const PointValues zeta = gll_basis(layer.radial_degree).values_at(site.reference.z);
  std::vector<double> weights(layer.points());
  for (std::size_t p = 0; p < weights.size(); ++p) weights[p] = xi[p % 5] * eta[p / 5 % 5] * zeta[p / 25];
  return weights;
}

}  // namespace lehmann
