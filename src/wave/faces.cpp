#include "wave/faces.hpp"

#include <cmath>

#include "base/gll.hpp"
#include "wave/point_media.hpp"

namespace lehmann {

std::vector<FacePoint> quadrature_of(const Discretization& problem, Face face) {
  const std::array<const GllBasis*, 3> bases{&gll_basis(4), &gll_basis(4),
                                             &gll_basis(problem.mesh.layer_of(face.element).radial_degree)};
  const int normal = face.side / 2, first = (normal + 1) % 3, second = (normal + 2) % 3;
  std::vector<FacePoint> points;
  points.reserve(25);
  std::array<int, 3> at{};
  at[normal] = face.side % 2 * (bases[normal]->size - 1);
  for (at[second] = 0; at[second] < bases[second]->size; ++at[second]) {
    for (at[first] = 0; at[first] < bases[first]->size; ++at[first]) {
      const Frame frame = problem.model.shapes[face.element].at(
          {bases[0]->points[at[0]], bases[1]->points[at[1]], bases[2]->points[at[2]]});
      const double weight = bases[first]->weights[at[first]] * bases[second]->weights[at[second]];
      points.push_back(
          {at[0] + 5 * at[1] + 25 * at[2], frame.position,
           (face.side % 2 == 1 ? weight : -weight) * cross(frame.tangents[first], frame.tangents[second])});
    }
  }
  return points;
}

std::vector<Impedance> impedances_of(const Discretization& problem, int element) {
  const std::span<const PointModel> media = problem.model.points(problem.mesh, element);
  std::vector<Impedance> impedances(media.size());
  if (problem.mesh.layer_of(element).fluid) {
    const std::array<FluidPoint, 125> fluid = fluid_points(problem, element);
    for (std::size_t p = 0; p < media.size(); ++p) {
      impedances[p].normal = impedances[p].tangential = std::sqrt(fluid[p].mobility * fluid[p].mass);
    }
    return impedances;
  }
  const auto& extra = problem.model.layers[problem.mesh.element(element).layer].extra;
  for (std::size_t p = 0; p < media.size(); ++p) {
    double a = media[p].a, n = media[p].n;
    for (const auto& [constant, of_a, of_n] : horizontal_shares) {
      const double added = extra.empty() ? 0 : extra[problem.model.offset(problem.mesh, element) + p][constant];
      a += of_a * added, n += of_n * added;
    }
    impedances[p] = {std::sqrt(media[p].density * a), std::sqrt(media[p].density * n)};
  }
  return impedances;
}

}  // namespace lehmann
