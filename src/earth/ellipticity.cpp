#include "earth/ellipticity.hpp"

#include <algorithm>
#include <cmath>

namespace lehmann {
namespace {
constexpr int ellipticity_intervals = 2048;
}

Ellipticity::Ellipticity(const RadialModel& model, double rotation_rate)
    : step_(model.radius() / ellipticity_intervals), table_(ellipticity_intervals + 1, 1.0) {
  // With M = g r² / G, partial integration gives the ratio of the two integrals as 1 - 2 ∫ g x³ dx / (g r⁴). Unlike the
  // density, g is continuous, so Gauss's rule of three points needs no care at the discontinuities.
  const auto integrand = [&](double x) { return model.gravity(x) * x * x * x; };
  double integral = 0, eta = 0;
  for (int i = 1; i <= ellipticity_intervals; ++i) {
    const double r = i * step_, middle = r - step_ / 2;
    const double side = std::sqrt(0.15) * step_;
    integral += step_ / 18 * (5 * integrand(middle - side) + 8 * integrand(middle) + 5 * integrand(middle + side));
    const double root = 5 * integral / (integrand(r) * r), eta_below = eta;
    eta = root * root - 1;
    table_[i] = table_[i - 1] * std::exp((eta_below + eta) / 2 * step_ / middle);
  }
  const double radius = model.radius();
  const double surface = 5 * rotation_rate * rotation_rate * radius / (2 * model.gravity(radius) * (eta + 2));
  const double scale = surface / table_.back();
  for (double& value : table_) value *= scale;
}

double Ellipticity::at(double radius) const {
  const double position = std::clamp(radius / step_, 0.0, double{ellipticity_intervals});
  const int below = std::min(static_cast<int>(position), ellipticity_intervals - 1);
  return table_[below] + (position - below) * (table_[below + 1] - table_[below]);
}

}  // namespace lehmann
