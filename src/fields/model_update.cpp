#include "fields/model_update.hpp"

#include <algorithm>
#include <cmath>

namespace lehmann {

void precondition(std::span<float> kernel, std::span<const float> hessian, double largest, double water_level) {
  for (std::size_t i = 0; i < kernel.size(); ++i) {
    kernel[i] = static_cast<float>(kernel[i] / (std::abs(hessian[i]) / largest + water_level));
  }
}

void descend(std::span<float> model, std::span<const float> kernel, double length) {
  for (std::size_t i = 0; i < model.size(); ++i)
    model[i] = static_cast<float>(model[i] * std::exp(-length * kernel[i]));
}

float largest_between(const FieldMesh& mesh, std::span<const float> values, double bottom, double top) {
  float largest = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double radius = norm(mesh.position(i));
    if (radius >= bottom && radius <= top) largest = std::max(largest, std::abs(values[i]));
  }
  return largest;
}

Material changed(const Material& old, const MediumChange& change) {
  constexpr double density_per_shear_speed = 0.33;
  Material next = old;
  next.vsv *= std::exp(change.vsv);
  next.vsh *= std::exp(change.vsh);
  next.eta *= std::exp(change.eta);
  const auto p_speed = [&](double vp, double old_vs, double next_vs) {
    if (!change.is_of_bulk_speed) return vp * std::exp(change.compression);
    return std::sqrt((vp * vp - 4 * old_vs * old_vs / 3) * std::exp(2 * change.compression) +
                     4 * next_vs * next_vs / 3);
  };
  next.vpv = p_speed(old.vpv, old.vsv, next.vsv);
  next.vph = p_speed(old.vph, old.vsh, next.vsh);
  const auto mean_square = [](const Material& m) { return (2 * m.vsv * m.vsv + m.vsh * m.vsh) / 3; };
  if (old.vsv > 0) next.density *= std::pow(mean_square(next) / mean_square(old), density_per_shear_speed / 2);
  return next;
}

}  // namespace lehmann
