#include "adjoint/absorption_products.hpp"

#include <map>

#include "base/gll.hpp"
#include "base/parallel.hpp"
#include "wave/faces.hpp"
#include "wave/point_media.hpp"
#include "wave/state_archive.hpp"

namespace lehmann {

AbsorptionProducts::AbsorptionProducts(Device& device, const Discretization& problem)
    : device_(device), problem_(problem) {
  std::map<int, std::array<Float4, 3>> at_place;
  for (const Face face : problem.mesh.cuts) {
    if (elements_.empty() || elements_.back() != face.element) elements_.push_back(face.element);
    for (const FacePoint& point : quadrature_of(problem, face)) {
      const Vec3 normal = normalized(point.area);
      at_place[125 * static_cast<int>(elements_.size() - 1) + point.local][face.side / 2] =
          record_of(normal.x, normal.y, normal.z, norm(point.area));
    }
  }
  std::vector<int> points, places;
  std::vector<Float4> areas;
  for (const auto& [place, faces] : at_place) {
    points.push_back(problem.mesh.points(elements_[place / 125])[place % 125]);
    places.push_back(place);
    areas.append_range(faces);
  }
  points_ = {device, points, "kernels"};
  places_ = {device, places, "kernels"};
  areas_ = {device, areas, "kernels"};
  sums_ = {device, elements_.size() * width, "kernels"};
}

void AbsorptionProducts::add(const DeviceBuffer<Float4>& adjoint, double weight, const ForwardFrame& frame) {
  device_.launch(kernels::adjoint, "sum_absorbed_products", weight != 0 ? static_cast<int>(points_.size()) : 0,
                 static_cast<float>(weight), points_, places_, areas_, adjoint, frame.field, sums_);
}

void AbsorptionProducts::archive(StateArchive& state) {
  const std::string name = "absorption products";
  // A checkpoint of version 0.2.0 has none, and they then start from zero.
  if (!state.lacks(name)) state.elements(name, std::array{rows_in(sums_, elements_)});
}

void AbsorptionProducts::add_to(Sensitivity& result, double unit) const {
  const LargeVector<float> sums = sums_.downloaded();
  parallel_for(elements_.size(), [&](std::size_t member) {
    const int element = elements_[member];
    const Layer& layer = problem_.mesh.layer_of(element);
    const GllBasis &across = gll_basis(4), &upward = gll_basis(layer.radial_degree);
    const std::span<const PointModel> media = problem_.model.points(problem_.mesh, element);
    const std::vector<Impedance> impedances = impedances_of(problem_, element);
    for (std::size_t p = 0; p < media.size(); ++p) {
      const float* sum = &sums[member * width + 2 * p];
      if (sum[0] == 0 && sum[1] == 0) continue;
      const std::size_t i = p % 5, j = p / 5 % 5, k = p / 25;
      const Frame frame = problem_.model.shapes[element].at({across.points[i], across.points[j], upward.points[k]});
      const double volume = determinant(frame.tangents) * across.weights[i] * across.weights[j] * upward.weights[k];
      // Each impedance goes as the square root of the density and of one modulus. A fluid's goes as the inverse, but
      // its equation counts with the other sign.
      const auto by_logarithm = [&](double product) { return static_cast<float>(-unit * product / (2 * volume)); };
      const float normal = by_logarithm(impedances[p].normal * sum[0]);
      const float tangential = by_logarithm(impedances[p].tangential * sum[1]);
      PointSensitivity& point = result.points[result.starts[element] + p];
      point.density += (normal + tangential) / media[p].density;
      if (layer.fluid) {
        point.c += (normal + tangential) / media[p].c;
        continue;
      }
      const double by_a = normal * media[p].density / std::pow(impedances[p].normal, 2);
      const double by_n = tangential * media[p].density / std::pow(impedances[p].tangential, 2);
      point.a += static_cast<float>(by_a), point.n += static_cast<float>(by_n);
      if (result.stiffness.empty()) continue;
      for (const auto& [constant, of_a, of_n] : horizontal_shares) {
        result.stiffness[result.starts[element] + p][constant] += static_cast<float>(of_a * by_a + of_n * by_n);
      }
    }
  });
}

}  // namespace lehmann
