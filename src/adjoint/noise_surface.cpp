#include "adjoint/noise_surface.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/gll.hpp"

namespace lehmann {

SurfaceShare::SurfaceShare(const Mesh& mesh, const Communicator& ranks) : count(mesh.surface.size()) {
  std::vector<double> counts(ranks.size());
  counts[ranks.rank()] = static_cast<double>(count);
  ranks.sum(counts);
  first = static_cast<std::size_t>(std::accumulate(counts.begin(), counts.begin() + ranks.rank(), 0.0));
  total = static_cast<std::size_t>(std::accumulate(counts.begin(), counts.end(), 0.0));
}

std::vector<SurfacePoint> surface_points(const Discretization& problem) {
  const GllBasis& basis = gll_basis(highest_degree);
  std::vector<SurfacePoint> points;
  for (const Face face : problem.mesh.surface) {
    for (int p = 0; p < points_of_face; ++p) {
      const Frame frame = problem.model.shapes[face.element].at({basis.points[p % 5], basis.points[p / 5], 1});
      const double weight = basis.weights[p % 5] * basis.weights[p / 5];
      points.push_back({frame.position, weight * norm(cross(frame.tangents[0], frame.tangents[1]))});
    }
  }
  return points;
}

std::vector<int> surface_point_numbers(const Mesh& mesh) {
  std::vector<int> numbers;
  for (const Face face : mesh.surface) {
    const std::span<const int> top = mesh.points(face.element).last(points_of_face);
    numbers.append_range(top);
  }
  return numbers;
}

std::vector<NoisePoint> uniform_noise(const Discretization& problem) {
  std::vector<NoisePoint> noise;
  for (const SurfacePoint& point : surface_points(problem)) noise.push_back({1, normalized(point.position)});
  return noise;
}

FaceFrame FaceFrame::of(std::span<const Float4, points_of_face> displacement) {
  constexpr float levels = 32767;
  float largest = 1e-30F;
  for (const Float4& u : displacement) largest = std::max({largest, std::abs(u.x), std::abs(u.y), std::abs(u.z)});
  FaceFrame frame{largest / levels, {}};
  std::int16_t* value = frame.values.data();
  for (const Float4& u : displacement) {
    for (const float part : {u.x, u.y, u.z}) *value++ = static_cast<std::int16_t>(std::lrint(part / frame.quantum));
  }
  return frame;
}

// A quarter above Nyquist's rate leaves room for a short interpolating filter.
double noise_frame_interval(double bandwidth, double shortest_period) {
  return std::min(2 * pi / (2.5 * bandwidth), shortest_period);
}

}  // namespace lehmann
