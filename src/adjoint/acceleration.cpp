#include "adjoint/acceleration.hpp"

#include <algorithm>
#include <cmath>

namespace lehmann {

Acceleration::Acceleration(Device& device, Wavefield& field, int stride)
    : device_(device),
      field_(field),
      spacing_(std::max(1, (stride - 1) / 4)),
      values_(device, field.runs().end, "acceleration") {}

double Acceleration::weight(int order, int offset) const {
  // Central differences of first to fourth order. The higher two remove the error that the wider spacing adds.
  constexpr std::array<std::array<double, 5>, 4> differences{
      {{0, -0.5, 0, 0.5, 0}, {0, 1, -2, 1, 0}, {-0.5, 1, 0, -1, 0.5}, {1, -4, 6, -4, 1}}};
  const int sample = offset / spacing_ + 2;
  const double interval = spacing_ * field_.time_step(), excess = 1 - 1.0 / (spacing_ * spacing_);
  return (differences[order - 1][sample] - excess / (6 * order) * differences[order + 1][sample]) /
         std::pow(interval, order);
}

double Acceleration::weight_in_rate(int offset) const { return is_sampled(offset) ? weight(1, offset) : 0; }

void Acceleration::take(int offset, bool solids) {
  if (!is_sampled(offset)) return;
  const double first = weight(1, offset), second = weight(2, offset);
  for (const bool fluid : {true, false}) {
    for (const auto [begin, count] : field_.runs().of_medium(fluid)) {
      device_.launch(kernels::adjoint, "add_to_difference", fluid || solids ? count : 0, begin,
                     offset == -reach() ? 0 : 1, static_cast<float>(second),
                     fluid ? 0 : static_cast<float>(2 * field_.rotation_rate() * first), field_.displacement(),
                     values_);
    }
  }
}

}  // namespace lehmann
