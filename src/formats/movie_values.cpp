#include "formats/movie_values.hpp"

#include "base/gll.hpp"

namespace lehmann {
namespace {

std::string field_name(MovieField field) {
  constexpr const char* names[] = {"",
                                   "strain",
                                   "strain_integral",
                                   "potency",
                                   "",
                                   "displacement",
                                   "velocity",
                                   "displacement_norm",
                                   "velocity_norm",
                                   "acceleration_norm"};
  return names[static_cast<int>(field)];
}

}  // namespace

MovieValues::MovieValues(MovieField field, const Picture& picture, const Discretization& problem)
    : field_(field), picture_(picture) {
  const Mesh& mesh = problem.mesh;
  const MeshModel& model = problem.model;
  if (is_vector()) {
    for (const auto [element, local] : picture.points()) needed_.push_back(mesh.points(element)[local]);
    return;
  }
  constexpr double pascals_in_gigapascal = 1e9;
  constexpr std::array strides{1, 5, 25};
  std::vector<int> places(mesh.runs.end, -1);
  for (const ElementPoint point : picture.points()) {
    const auto [position, tangents] = point.frame(mesh, model);
    const bool fluid = mesh.layer_of(point.element).fluid;
    const auto need = [&](int local) {
      int& place = places[mesh.points(point.element)[local]];
      if (place >= 0) return place;
      needed_.push_back(mesh.points(point.element)[local]);
      needs_fluid_.push_back(fluid);
      return place = static_cast<int>(needed_.size()) - 1;
    };
    if (shows_whole_mesh(field)) {
      // The divergence is  (d²chi/dt² + g s_r) / c²  with gravity, and  d²chi/dt² / kappa  without.
      const PointModel& medium = model.points(mesh, point.element)[point.local];
      const double scale = problem.physics.gravity ? 1 : 1 / medium.density, slowness = medium.density / medium.c;
      const double gravity = problem.physics.gravity ? problem.earth.reference().gravity(norm(position)) : 0;
      own_.push_back(need(point.local));
      fluid_factors_.push_back({static_cast<float>(scale / metre), static_cast<float>(scale * slowness * metre),
                                static_cast<float>(gravity * slowness * metre)});
    }
    const double modulus =
        field == MovieField::potency ? pascals_in_gigapascal * model.points(mesh, point.element)[point.local].l : 1;
    for (int d = 0; d < 3 && (fluid || field <= MovieField::deformation); ++d) {
      const GllBasis& basis = gll_basis(d < 2 ? 4 : mesh.layer_of(point.element).radial_degree);
      const Vec3 slope = modulus * metre / determinant(tangents) * cofactors(tangents)[d];
      const int own = point.indices()[d];
      for (int other = 0; other < basis.size; ++other) {
        const auto [x, y, z] = basis.derivative[own][other] * slope;
        terms_.push_back({need(point.local + (other - own) * strides[d]),
                          {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)}});
      }
    }
    term_starts_.push_back(terms_.size());
  }
}

std::vector<PictureValues> MovieValues::operator()(std::span<const Vec3> motion) const {
  return is_vector() ? vectors(motion) : shows_whole_mesh(field_) ? sizes(motion) : tensors(motion);
}

Mat3 MovieValues::gradient(std::size_t point, std::span<const Vec3> motion) const {
  Mat3 sum{};
  for (std::size_t t = term_starts_[point]; t < term_starts_[point + 1]; ++t) {
    for (int axis = 0; axis < 3; ++axis) sum[axis] += terms_[t].weight[axis] * motion[terms_[t].needed];
  }
  return sum;
}

std::vector<PictureValues> MovieValues::sizes(std::span<const Vec3> motion) const {
  const bool deforms = field_ == MovieField::deformation;
  std::vector<PictureValues> arrays{{deforms ? "divergence" : field_name(field_)}};
  if (deforms) arrays.push_back({"deviator_norm"});
  for (std::size_t p = 0; p < own_.size(); ++p) {
    const Mat3 slopes = gradient(p, motion), swapped = transposed(slopes);
    Vec3 vector = motion[own_[p]];
    double divergence = slopes[0].x + slopes[1].y + slopes[2].z, shear = -divergence * divergence / 3;
    for (int axis = 0; axis < 3; ++axis) shear += std::pow(norm(slopes[axis] + swapped[axis]) / 2, 2);
    if (is_fluid(own_[p])) {
      const FluidFactors factors = fluid_factors_[p];
      const Vec3 position = picture_.position(p);
      vector = factors.displacement * swapped[0];
      divergence =
          factors.pressure * motion[own_[p]].y + factors.lift * dot(vector, position) / (norm(position) + 1e-30);
      shear = 0;
    }
    arrays[0].values.push_back(static_cast<float>(deforms ? divergence : norm(vector)));
    if (deforms) arrays[1].values.push_back(static_cast<float>(std::sqrt(std::max(shear, 0.0))));
  }
  return arrays;
}

Mat3 MovieValues::north_east_up(std::size_t point) const {
  const Vec3 position = picture_.position(point);
  const auto [south, east, up] = south_east_up(latitude_of(position), longitude_of(position));
  return {-south, east, up};
}

std::vector<PictureValues> MovieValues::vectors(std::span<const Vec3> motion) const {
  const std::string name = field_name(field_);
  std::vector<PictureValues> arrays{{name + "_N"}, {name + "_E"}, {name + "_Z"}, {name, 3}};
  for (std::size_t p = 0; p < motion.size(); ++p) {
    const Vec3 turned = north_east_up(p) * motion[p];
    for (int axis = 0; axis < 3; ++axis) {
      arrays[axis].values.push_back(static_cast<float>(turned[axis]));
      arrays.back().values.push_back(static_cast<float>(motion[p][axis]));
    }
  }
  return arrays;
}

std::vector<PictureValues> MovieValues::tensors(std::span<const Vec3> motion) const {
  constexpr std::array<std::pair<int, int>, 6> components{{{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}};
  std::vector<PictureValues> arrays(components.size());
  for (std::size_t c = 0; c < components.size(); ++c) {
    arrays[c].name = field_name(field_) + '_' + "NEZ"[components[c].first] + "NEZ"[components[c].second];
  }
  for (std::size_t p = 0; p < picture_.points().size(); ++p) {
    const Mat3 axes = north_east_up(p), turned = axes * gradient(p, motion) * transposed(axes);
    for (std::size_t c = 0; c < components.size(); ++c) {
      const auto [row, column] = components[c];
      arrays[c].values.push_back(static_cast<float>((turned[row][column] + turned[column][row]) / 2));
    }
  }
  return arrays;
}

}  // namespace lehmann
