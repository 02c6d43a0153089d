#include "wave/spreading.hpp"

#include <algorithm>

#include "base/gll.hpp"
#include "mesher/averaging.hpp"
#include "mesher/locator.hpp"

namespace lehmann {
namespace {

/// The weights that give a value and a slope at a place from the points of a row of elements.
///
/// Each point has a window: up to four more on each side, as far as both sides have them, and at least one element.
/// Between two points, a smooth step leads from the Lagrange polynomials of one's window to those of the other's, so
/// that the weights and their derivatives by the place are continuous. A small `shift` moves the place, but keeps the
/// two points.
struct RowBasis {
  int first = 12, last = 0;
  std::array<double, 13> values{}, slopes{};

  RowBasis(int elements, double x, double shift) {
    const auto node = [&](int i) { return gll_basis(4).points[i % 4] + (i - i % 4) / 2.0; };
    const int end = 4 * elements;
    int after = 1;
    while (after < end && node(after) < x) ++after;
    const double way = (x + shift - node(after - 1)) / (node(after) - node(after - 1));
    const double step = way * way * (3 - 2 * way);
    for (const int centre : {after - 1, after}) {
      const int reach = std::min({4, centre, end - centre});
      const int low = std::min(centre - reach, end - 4), high = std::max(centre + reach, 4);
      const double share = centre == after ? step : 1 - step;
      for (int l = low; l <= high; ++l) {
        const ValueAndSlope polynomial = lagrange_at(node, low, high, l, x + shift);
        values[l] += share * polynomial.value;
        slopes[l] += share * polynomial.slope;
      }
      first = std::min(first, low), last = std::max(last, high);
    }
  }
};

/// For each element of a patch, and each of its points.
using PatchForces = std::vector<std::vector<Vec3>>;

/// The forces that a moment tensor puts on the points of a patch, from its place plus a `shift`.
class PatchMoment {
 public:
  PatchMoment(const Discretization& problem, const Patch& patch, Vec3 shift = {})
      : problem_(problem),
        patch_(patch),
        layer_(problem.mesh.lattice.layers()[patch.elements.front().layer]),
        upward_(gll_basis(layer_.radial_degree)),
        xi_(patch.size[0], patch.reference.x, shift.x),
        eta_(patch.size[1], patch.reference.y, shift.y),
        zeta_(patch.reference.z + shift.z),
        forces_(patch.elements.size(), std::vector<Vec3>(layer_.points())) {
    // The geometry is interpolated like the field, so a rigid motion has no strain.
    std::vector<Shape> shapes;
    shapes.reserve(patch.elements.size());
    for (const Element& element : patch.elements) {
      shapes.push_back(deformed_shape(problem.mesh.lattice, element, problem.earth));
    }
    for_each_line([&](int element, int line, double value, double by_xi, double by_eta) {
      const Frame node = shapes[element].line(gll_basis(4).points[line % 5], gll_basis(4).points[line / 5]).middle;
      line_.middle.position += value * node.position;
      line_.middle.tangents[0] += by_xi * node.position;
      line_.middle.tangents[1] += by_eta * node.position;
      line_.middle.tangents[2] += value * node.tangents[2];
      line_.xi_slope += by_xi * node.tangents[2];
      line_.eta_slope += by_eta * node.tangents[2];
    });
  }

  PatchForces forces(const Mat3& moment) && {
    layer_.averaged ? add_in_averaged_layer(moment) : add(moment, zeta_);
    return std::move(forces_);
  }

 private:
  /// Visits each vertical line of points once, with its horizontal polynomial's value and two slopes.
  template <class Visit>
  void for_each_line(Visit visit) const {
    for (int j = eta_.first; j <= eta_.last; ++j) {
      for (int i = xi_.first; i <= xi_.last; ++i) {
        const int column = std::min(i / 4, patch_.size[0] - 1), row = std::min(j / 4, patch_.size[1] - 1);
        visit(column + row * patch_.size[0], i - 4 * column + 5 * (j - 4 * row), xi_.values[i] * eta_.values[j],
              xi_.slopes[i] * eta_.values[j], xi_.values[i] * eta_.slopes[j]);
      }
    }
  }

  /// Adds  moment . grad(polynomial)  at one height.
  void add(const Mat3& moment, double zeta) {
    const Mat3 tangents = line_.at(zeta).tangents, to_force = moment * transposed(cofactors(tangents));
    const double volume = determinant(tangents);
    const PointValues values = upward_.values_at(zeta), slopes = upward_.slopes_at(zeta);
    for_each_line([&](int element, int line, double value, double by_xi, double by_eta) {
      for (int k = 0; k < upward_.size; ++k) {
        forces_[element][25 * k + line] +=
            to_force * Vec3{by_xi * values[k], by_eta * values[k], value * slopes[k]} / volume;
      }
    });
  }

  void add_in_averaged_layer(const Mat3& moment) {
    const Vec3 position = line_.at(zeta_).position;
    const double radius = std::lerp(layer_.bottom, layer_.top, (1 + zeta_) / 2) - 1e-5;
    const RadialModel& reference = problem_.earth.reference();
    const std::unique_ptr<Column> column = problem_.earth.column();
    column->move_to(normalized(position));
    const PointModel local = point_model(column->material(radius, reference.shell_at(radius)));
    const LevelModels means = average_medium(*column, reference, layer_);
    const Mat3 axes = south_east_up(latitude_of(position), longitude_of(position));
    const PointValues shares = upward_.values_at(zeta_);
    for (int k = 0; k < upward_.size; ++k) {
      Mat3 m = axes * moment * transposed(axes);
      m[0].x += m[2].z * (means[k].f - local.f) / local.c;
      m[1].y += m[2].z * (means[k].f - local.f) / local.c;
      m[2].z *= means[k].c / local.c;
      for (double* shear : {&m[0].z, &m[1].z, &m[2].x, &m[2].y}) *shear *= means[k].l / local.l;
      for (Vec3& row : m) row = shares[k] * row;
      add(transposed(axes) * m * axes, upward_.points[k]);
    }
  }

  const Discretization& problem_;
  const Patch& patch_;
  const Layer& layer_;
  const GllBasis& upward_;
  RowBasis xi_, eta_;
  double zeta_;
  ShapeLine line_{};
  PatchForces forces_;
};

/// The elements on which a source at a site acts.
class Footprint {
 public:
  Footprint(const Discretization& problem, const Site& site) : problem_(problem) {
    const std::optional<Location> location = find(site);
    if (!location) return;
    const Lattice& lattice = problem.mesh.lattice;
    location_ = *location;
    patch_ = patch_around(lattice, location_, site.direction, site_tolerance);
    for (std::size_t n = 0; n < patch_.elements.size(); ++n) {
      const Element& element = patch_.elements[n];
      const auto index = index_of(problem.mesh, element, direction_through(lattice, element), 0);
      if (index) own_.emplace_back(n, *index);
    }
  }

  /// Whether this rank has none of them. The other functions need some.
  [[nodiscard]] bool is_empty() const { return own_.empty(); }

  /// Of any site nearby, in the coordinates of the source's element, which run on beyond it.
  [[nodiscard]] Vec3 reference_of(const Site& site) const {
    const auto shape_of = [&](const Element& element) {
      return deformed_shape(problem_.mesh.lattice, element, problem_.earth);
    };
    const std::optional<Location> above = find({site.direction, 0});
    if (!above) return location_.reference;
    const double surface = norm(shape_of(above->element).at(above->reference).position);
    return shape_of(location_.element).invert((surface - site.depth) * site.direction);
  }

  /// Of a source that lies `shift` from the site, in those coordinates.
  [[nodiscard]] PatchForces forces(const Mat3& moment, Vec3 force, Vec3 shift = {}) const {
    PatchForces forces = PatchMoment(problem_, patch_, shift).forces(moment);
    for (const auto& [n, element] : own_) {
      if (!(patch_.elements[n] == location_.element)) continue;
      const std::vector<double> shares = value_weights(problem_, {0, element, location_.reference + shift});
      for (std::size_t p = 0; p < shares.size(); ++p) forces[n][p] += shares[p] * force;
    }
    return forces;
  }

  [[nodiscard]] Load own_part(const PatchForces& forces) const {
    Load load;
    for (const auto& [n, element] : own_) {
      for (std::size_t p = 0; p < forces[n].size(); ++p) {
        if (forces[n][p] == Vec3{}) continue;
        load.points.push_back(problem_.mesh.points(element)[p]);
        load.forces.push_back(forces[n][p]);
      }
    }
    return load;
  }

 private:
  [[nodiscard]] std::optional<Location> find(const Site& site) const {
    return locate(problem_.mesh.lattice, problem_.earth, site.direction, site.depth, site_tolerance);
  }

  const Discretization& problem_;
  Location location_{};
  Patch patch_;
  std::vector<std::pair<std::size_t, int>> own_;  ///< Their places in the patch, and in this rank's mesh.
};

}  // namespace

std::vector<Vec3> moment_weights(const Discretization& problem, const PlacedSite& site, const Mat3& moment) {
  const Patch alone{.elements = {problem.mesh.element(site.element)}, .reference = site.reference};
  return PatchMoment(problem, alone).forces(moment).front();
}

Load source_load(const Discretization& problem, const Site& site, const Mat3& moment, Vec3 force) {
  const Footprint footprint(problem, site);
  return footprint.is_empty() ? Load{} : footprint.own_part(footprint.forces(moment, force));
}

Load source_load_change(const Discretization& problem, const Source& source, const Source& moved) {
  const Footprint footprint(problem, source.site);
  if (footprint.is_empty()) return {};
  const auto forces_of = [&](const Source& one, Vec3 shift) {
    const auto& [x, y, z] = one.moment;
    return footprint.forces({metre * x, metre * y, metre * z}, one.force, shift);
  };
  const PatchForces before = forces_of(source, {});
  PatchForces change = forces_of(moved, footprint.reference_of(moved.site) - footprint.reference_of(source.site));
  for (std::size_t n = 0; n < change.size(); ++n) {
    for (std::size_t p = 0; p < change[n].size(); ++p) change[n][p] += -before[n][p];
  }
  return footprint.own_part(change);
}

}  // namespace lehmann
