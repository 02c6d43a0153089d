#include "formats/movie_values.hpp"

#include "base/gll.hpp"

namespace lehmann {
namespace {

std::string field_name(MovieField field) {
  constexpr const char* names[] = {"", "strain", "strain_integral", "potency", "", "displacement", "velocity"};
  return names[static_cast<int>(field)];
}

}  // namespace

MovieValues::MovieValues(MovieField field, const Picture& picture, const Mesh& mesh, const MeshModel& model)
    : field_(field), picture_(picture) {
  if (!is_tensor()) {
    for (const auto [element, local] : picture.points()) needed_.push_back(mesh.points(element)[local]);
    return;
  }
  constexpr double pascals_in_gigapascal = 1e9;
  constexpr std::array strides{1, 5, 25};
  std::vector<int> places(mesh.runs.end, -1);
  for (const ElementPoint point : picture.points()) {
    const Mat3 tangents = point.frame(mesh, model).tangents;
    const double modulus =
        field == MovieField::potency ? pascals_in_gigapascal * model.points(mesh, point.element)[point.local].l : 1;
    for (int d = 0; d < 3; ++d) {
      const GllBasis& basis = gll_basis(d < 2 ? 4 : mesh.layer_of(point.element).radial_degree);
      const Vec3 slope = modulus * metre / determinant(tangents) * cofactors(tangents)[d];
      const int own = point.indices()[d];
      for (int other = 0; other < basis.size; ++other) {
        const int number = mesh.points(point.element)[point.local + (other - own) * strides[d]];
        if (places[number] < 0) places[number] = static_cast<int>(needed_.size()), needed_.push_back(number);
        const auto [x, y, z] = basis.derivative[own][other] * slope;
        terms_.push_back({places[number], {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)}});
      }
    }
    term_starts_.push_back(terms_.size());
  }
}

std::vector<PictureValues> MovieValues::operator()(std::span<const Vec3> motion) const {
  return is_tensor() ? tensors(motion) : vectors(motion);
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
    Mat3 gradient{};
    for (std::size_t t = term_starts_[p]; t < term_starts_[p + 1]; ++t) {
      for (int axis = 0; axis < 3; ++axis) gradient[axis] += terms_[t].weight[axis] * motion[terms_[t].needed];
    }
    const Mat3 axes = north_east_up(p), turned = axes * gradient * transposed(axes);
    for (std::size_t c = 0; c < components.size(); ++c) {
      const auto [row, column] = components[c];
      arrays[c].values.push_back(static_cast<float>((turned[row][column] + turned[column][row]) / 2));
    }
  }
  return arrays;
}

}  // namespace lehmann
