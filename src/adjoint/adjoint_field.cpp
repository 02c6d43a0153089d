#include "adjoint/adjoint_field.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"

namespace lehmann {
namespace {

double adjoint_scale(std::span<const AdjointSource> sources, const Communicator& ranks) {
  double largest = 0;
  for (const AdjointSource& source : sources) {
    for (const std::vector<float>& component : source.force) {
      for (const float value : component) largest = std::max<double>(largest, std::abs(value));
    }
  }
  largest = ranks.max(largest);
  return largest > 0 ? largest : 1;
}

std::vector<Excitation> adjoint_excitations(const Discretization& problem, std::span<const AdjointSource> sources,
                                            const TimeWarp& warp, int first_step, double scale) {
  std::vector<Excitation> all(3 * sources.size());
  const auto excite = [&](std::size_t index) {
    const AdjointSource& source = sources[index / 3];
    std::vector<float> force = source.force[index % 3];
    if (force.empty()) return;
    all[index].load = receiver_load(problem, source.receiver.site, source.receiver.axes[index % 3]);
    if (all[index].load.points.empty()) return;
    for (float& value : force) value = static_cast<float>(value / scale);
    all[index].history = warp.warp_adjoint_source(source.grid, force, first_step);
  };
  parallel_for(all.size(), excite, 3);
  return all;
}

}  // namespace

AdjointField::AdjointField(Device& device, Wavefield& field, const Discretization& problem, const Communicator& ranks,
                           const TimeWarp& warp, int first_step, std::span<const AdjointSource> sources)
    : field_(field),
      scale_(adjoint_scale(sources, ranks)),
      source_term_(device, adjoint_excitations(problem, sources, warp, first_step, scale_)) {
  field_.restart(field_.time_step());
  field_.set_reversed(true);
}

}  // namespace lehmann
