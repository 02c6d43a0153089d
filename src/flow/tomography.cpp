#include "flow/tomography.hpp"

#include <algorithm>

#include "flow/radial_grid.hpp"

namespace lehmann::flow {
namespace {

/// [g/cm³]
double density_per_temperature(const Scales& scales, double rayleigh) {
  return -scales.density / 1000 * scales.expansion(rayleigh);
}

}  // namespace

TemperatureField temperature_of_model(DensitySource source, const Scales& scales, double rayleigh, double background) {
  const RadialModel& reference = source.earth->reference();
  const double surface = reference.radius();
  const double top =
      std::min(reference.moho_radius(), surface - std::max(source.top_depth, source.earth->crust_depth()));
  std::vector<double> breaks{std::min(reference.core_radius(), top) / surface};
  for (const Shell& shell : reference.shells()) {
    if (shell.top > reference.core_radius() && shell.top < top) breaks.push_back(shell.top / surface);
  }
  breaks.push_back(top / surface);

  return [=, slope = density_per_temperature(scales, rayleigh)](Vec3 direction, const RadialGrid& radial,
                                                                std::span<double> line) {
    const std::unique_ptr<Column> column = source.earth->column();
    column->move_to(direction);
    const auto anomaly = [&](double r) {
      const int shell = source.earth->reference().shell_at(r * surface);
      const Material here = column->material(r * surface, shell);
      const Material mean = source.earth->reference().shells()[shell].at(r * surface);
      if (!source.density_per_speed) return (here.density - mean.density) / slope;
      return mean.density * *source.density_per_speed * (voigt_average(here).vsv / voigt_average(mean).vsv - 1) / slope;
    };
    std::ranges::fill(line, background);
    radial.add_profile(anomaly, breaks, line);
  };
}

double speed_per_temperature(const Scales& scales, double rayleigh, double density_per_speed, double density) {
  return density_per_temperature(scales, rayleigh) / (density * density_per_speed);
}

}  // namespace lehmann::flow
