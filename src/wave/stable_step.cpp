#include "wave/stable_step.hpp"

#include <algorithm>
#include <cmath>

namespace lehmann {
namespace {

/// Small enough to grow by many powers of ten, large enough to be squared.
constexpr double noise_level = 1e-12;
/// A potential is a displacement times a length [km].
constexpr double noise_length = 10;

double combined_size(Wavefield& field) {
  const FieldSize size = field.size();
  return std::max(size.displacement, size.potential / noise_length);
}

/// The growth in a step, over the last four of `steps`.
double growth_after(Wavefield& field, int steps) {
  for (int n = 4; n < steps; ++n) field.advance();
  const double before = combined_size(field);
  for (int n = 0; n < 4; ++n) field.advance();
  return std::pow(combined_size(field) / before, 0.25);
}

double limit_from(double step, double growth) {
  const double root = std::sqrt(std::max(growth, 1.0));
  return 2 * step / (root + 1 / root);
}

}  // namespace

double stable_step(Wavefield& field, double guess, double longest) {
  field.set_absorbing(false);
  double step = 1.15 * guess, growth = 0;
  for (int attempt = 0; !(growth > 1.5 && std::isfinite(growth)); ++attempt) {
    if (attempt == 20) throw std::runtime_error("no stable time step was found: is every modulus positive and finite?");
    if (attempt > 0) step *= std::isfinite(growth) ? 1.3 : 0.45;
    field.restart(step, 0, noise_level, noise_level * noise_length);
    growth = growth_after(field, 10);
  }
  double limit = limit_from(step, growth);
  // Each estimate lies above the true limit. The closer the step is to it, the fewer modes grow.
  for (const auto& [excess, steps] : {std::pair(1.02, 20), {1.005, 30}}) {
    if (0.8 * limit > longest) break;
    field.restart(excess * limit, noise_level / combined_size(field));
    limit = std::min(limit, limit_from(field.time_step(), growth_after(field, steps)));
  }
  field.set_absorbing(true);
  // Rounding down to a coarse scale hides the round-off by which back ends and numbers of ranks differ.
  return std::min(longest, std::exp(std::floor(100 * std::log(0.988 * limit)) / 100));
}

}  // namespace lehmann
