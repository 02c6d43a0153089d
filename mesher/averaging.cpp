#include "mesher/averaging.hpp"

#include <algorithm>
#include <limits>

namespace lehmann {
namespace {

/// The means of several functions of radius, which are smooth between the model's interfaces and `jumps`.
template <std::size_t Count, class Functions>
std::array<PointValues, Count> level_means(const RadialModel& model, std::span<const double> jumps, const Layer& layer,
                                           Functions functions) {
  const GllBasis& basis = gll_basis(layer.radial_degree);
  const double thickness = layer.top - layer.bottom;
  std::array<PointValues, Count> means{};
  std::array<double, Count> least{}, overall{};
  least.fill(std::numeric_limits<double>::infinity());
  for (double low = layer.bottom; low < layer.top - 1e-9;) {
    const int shell = model.shell_at(low + 1e-9);
    const auto jump = std::ranges::upper_bound(jumps, low + 1e-9);
    const double high = std::min({layer.top, model.shells()[shell].top, jump == jumps.end() ? layer.top : *jump});
    // Gauss's three-point rule.
    for (const auto& [x, weight] :
         {std::pair(-0.7745966692414834, 5. / 9), {0, 8. / 9}, {0.7745966692414834, 5. / 9}}) {
      const double radius = std::lerp(low, high, (1 + x) / 2), share = weight * (high - low) / thickness;
      const PointValues polynomials = basis.values_at(2 * (radius - layer.bottom) / thickness - 1);
      const std::array<double, Count> values = functions(radius, shell);
      for (std::size_t f = 0; f < Count; ++f) {
        least[f] = std::min(least[f], values[f]);
        overall[f] += share * values[f] / 2;
        for (int k = 0; k < basis.size; ++k) means[f][k] += share * values[f] * polynomials[k] / basis.weights[k];
      }
    }
    low = high;
  }
  // The polynomials change sign, so a soft sediment could make a point's modulus negative. Draw each function towards
  // its overall mean until it is nowhere far below its least true value.
  for (std::size_t f = 0; f < Count; ++f) {
    const double lowest = *std::min_element(means[f].begin(), means[f].begin() + basis.size);
    const double floor = least[f] - 0.2 * std::abs(least[f]);
    if (lowest >= floor || lowest >= overall[f]) continue;
    for (double& mean : means[f]) mean = std::lerp(overall[f], mean, (overall[f] - floor) / (overall[f] - lowest));
  }
  return means;
}

}  // namespace

LevelModels average_medium(const Column& column, const RadialModel& reference, const Layer& layer) {
  const auto [density, soft_c, soft_l, poisson, n, plate, loss] =
      level_means<7>(reference, column.interfaces(), layer, [&](double radius, int shell) {
        const PointModel m = point_model(column.material(radius, shell));
        return std::array<double, 7>{
            m.density, 1 / m.c, layer.fluid ? 1 : 1 / m.l, m.f / m.c, m.n, m.a - m.f * m.f / m.c, m.loss};
      });
  LevelModels models{};
  for (int k = 0; k < layer.levels(); ++k) {
    const double c = 1 / soft_c[k], f = poisson[k] * c, a = plate[k] + f * f / c;
    // A stack is stable only if  A - F²/C > N,  which each of its layers is but the points' means need not be.
    const double horizontal_shear = std::min(n[k], 0.9 * plate[k]);
    models[k] = {static_cast<float>(density[k]),
                 static_cast<float>(a),
                 static_cast<float>(c),
                 static_cast<float>(layer.fluid ? 0 : 1 / soft_l[k]),
                 static_cast<float>(layer.fluid ? 0 : horizontal_shear),
                 static_cast<float>(f),
                 static_cast<float>(loss[k])};
  }
  return models;
}

LevelModels kink_correction(const Shell& shell, const Layer& layer) {
  const GllBasis& basis = gll_basis(layer.radial_degree);
  const auto sample = [&](double zeta) {
    return point_model(shell.at(std::lerp(layer.bottom, layer.top, (1 + zeta) / 2)));
  };
  constexpr int pieces = 100;
  LevelModels correction{};
  float largest = 0;
  for (int k = 0; k < basis.size; ++k) {
    const PointModel own = sample(basis.points[k]);
    for (int node = 0; node < 2 * pieces; ++node) {  // Gauss's two-point rule on each piece
      const double zeta = (node - node % 2 + 1 + (node % 2 - 0.5) * 2 / std::sqrt(3.0)) / pieces - 1;
      const auto weight = static_cast<float>(basis.values_at(zeta)[k] / pieces / basis.weights[k]);
      correction[k] = plus_times(correction[k], weight, plus_times(sample(zeta), -1, own));
    }
    for (const auto part : {&PointModel::density, &PointModel::c, &PointModel::l, &PointModel::loss}) {
      if (own.*part > 0) largest = std::max(largest, std::abs(correction[k].*part / own.*part));
    }
  }
  // A profile that the layer cannot resolve must not make a modulus negative.
  constexpr float limit = 0.2F;
  for (PointModel& level : correction) level = plus_times({}, limit / std::max(largest, limit), level);
  return correction;
}

PointValues average_density(const RadialModel& model, const Layer& layer) {
  return level_means<1>(model, {}, layer, [&](double radius, int shell) {
    return std::array{model.shells()[shell].at(radius).density};
  })[0];
}

}  // namespace lehmann
