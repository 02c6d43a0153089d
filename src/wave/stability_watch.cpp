#include "wave/stability_watch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/gll.hpp"
#include "base/parallel.hpp"

namespace lehmann {
namespace {

/// A step that is 20% too long multiplies a reading by 1e17 between two looks, which single precision still holds.
constexpr int steps_between_looks = 16;

/// In a sound field, the force that passes between two points h apart,  mu strain h²,  is at most about that of the
/// sources. A moment counts as forces 10 km apart, so in a finer mesh it may be 10 km / h times more.
double strain_limit(double shear_modulus, double spacing) {
  constexpr double margin = 1e5, lever = 10;
  return margin * std::max(1.0, lever / spacing) / (shear_modulus * spacing * spacing);
}

/// `growth` is the factor in a step. A step that is 0.01% too long already gives 1.03, and nothing physical is as fast.
std::string likely_cause(double growth, double time_step, bool absorbs, bool has_gravity) {
  if (growth > 1.02) {
    return fmt::format(
        "It grows by {:.3g} times in each step, so the time step of {:.4g} s is too long there: look for "
        "an extreme wave speed or steep topography, or lower TIME_STEP_FACTOR",
        growth, time_step);
  }
  if (!(growth > 1)) return "It appeared at once: look for a source or a model value that is huge or not a number";
  return fmt::format("It doubles every {:.3g} s, which is too slow for a fault of the time step. {}",
                     time_step * std::log(2.0) / std::log(growth),
                     absorbs       ? "An absorbing face lies there, which strong anisotropy can make unstable"
                     : has_gravity ? "Look for moduli that are not positive, or too small to bear the weight above"
                                   : "Look for moduli that are not positive");
}

}  // namespace

StabilityWatch::StabilityWatch(Device& device, const Discretization& problem, const Communicator& ranks)
    : device_(device),
      ranks_(ranks),
      has_gravity_(problem.physics.gravity),
      sites_(problem.mesh.size()),
      alarm_(device, 1, "gauges") {
  const Mesh& mesh = problem.mesh;
  LargeVector<int> points(4 * mesh.size());
  LargeVector<Float4> records(3 * mesh.size());
  parallel_for(mesh.size(), [&](std::size_t e) {
    const Layer& layer = mesh.layer_of(e);
    const int corner = layer.points() - 1;
    auto [position, edges] = problem.model.shapes[e].at({1, 1, 1});
    points[4 * e] = mesh.points(e)[corner];
    for (int d = 0, stride = 1; d < 3; ++d, stride *= 5) {
      points[4 * e + d + 1] = mesh.points(e)[corner - stride];
      edges[d] = (-1 - gll_basis(d < 2 ? 4 : layer.radial_degree).points[1]) * edges[d];
    }
    // The gradient of a fluid's potential is a displacement. The potential itself may grow without bound.
    const double spacing = std::min({norm(edges[0]), norm(edges[1]), norm(edges[2])});
    const double limit =
        layer.fluid ? displacement_limit : strain_limit(problem.model.points(mesh, e)[corner].l, spacing);
    const Mat3 duals = cofactors(edges);
    for (int d = 0; d < 3; ++d) {
      const auto [x, y, z] = duals[d] / (determinant(edges) * limit);
      records[3 * e + d] = {static_cast<float>(x), static_cast<float>(y), static_cast<float>(z), 0};
    }
    if (!layer.fluid) records[3 * e].w = static_cast<float>(1 / (displacement_limit * displacement_limit));
    const double radius = layer.is_plain() ? layer.top : norm(position);
    sites_[e] = {static_cast<float>(latitude_of(position) / degree),
                 static_cast<float>(longitude_of(position) / degree),
                 static_cast<float>(mesh.lattice.layers().front().top - radius), layer.fluid, false};
  });
  for (const Face face : mesh.cuts) sites_[face.element].absorbs = problem.physics.absorbing;
  points_ = {device, points, "gauges"};
  records_ = {device, records, "gauges"};
}

void StabilityWatch::reset() {
  steps_ = looks_ = 0;
  alarm_.zero();
}

void StabilityWatch::follow(const DeviceBuffer<Float4>& displacement) {
  if (++steps_ % steps_between_looks == 0) look(displacement);
}

void StabilityWatch::look(const DeviceBuffer<Float4>& displacement) {
  device_.launch(kernels::watch, "read_gauges", static_cast<int>(sites_.size()), ++looks_, points_, displacement,
                 records_, alarm_);
}

bool StabilityWatch::is_alarmed() const { return ranks_.max(alarm_.downloaded().front()) > 0; }

std::string StabilityWatch::diagnosis(const DeviceBuffer<Float4>& displacement, double time_step) {
  constexpr double huge = std::numeric_limits<double>::max();
  const bool was_alarmed = is_alarmed();
  if (!was_alarmed) look(displacement);
  const LargeVector<Float4> records = records_.downloaded();
  const auto reading = [&](std::size_t e) { return std::isfinite(records[3 * e + 1].w) ? records[3 * e + 1].w : huge; };
  std::size_t worst = 0;
  for (std::size_t e = 1; e < sites_.size(); ++e) worst = reading(e) > reading(worst) ? e : worst;

  // The rank with the earliest alarm speaks, and among equals the one with the largest reading.
  const int alarm = alarm_.downloaded().front();
  bool speaks = true;
  for (const double order : {alarm > 0 ? alarm : huge, -reading(worst), static_cast<double>(ranks_.rank())}) {
    speaks = ranks_.min(speaks ? order : huge) == order && speaks;
  }
  const Site site = sites_[worst];
  const double before = looks_ > 1 && alarm != 1 ? records[3 * worst + 2].w : 0;
  const int steps = was_alarmed ? steps_between_looks : std::max(1, steps_ % steps_between_looks);
  const double growth = before > 0 && reading(worst) < huge ? std::pow(reading(worst) / before, 0.5 / steps) : 0;
  std::array<double, 6> facts{site.latitude,          site.longitude,        site.depth,
                              site.is_fluid ? 1. : 0, site.absorbs ? 1. : 0, growth};
  if (!speaks) facts.fill(0);
  ranks_.sum(facts);
  return fmt::format("first in the {} near latitude {:.2f}, longitude {:.2f} and a depth of {:.0f} km. {}",
                     facts[3] > 0 ? "fluid" : "solid", facts[0], facts[1], std::max(facts[2], 0.0),
                     likely_cause(facts[5], time_step, facts[4] > 0, has_gravity_));
}

}  // namespace lehmann
