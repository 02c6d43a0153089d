/// A seismic model's anomalies of density as the temperature that has the same buoyancy.
#pragma once

#include <memory>
#include <optional>

#include "earth/earth_model.hpp"
#include "flow/problem.hpp"

namespace lehmann::flow {

struct DensitySource {
  std::shared_ptr<const EarthModel> earth;
  /// d ln(density) / d ln(vs), with the Voigt average of vs. Without it the model's own density counts.
  std::optional<double> density_per_speed;
  double top_depth = 0;  ///< Above this depth [km], or in the crust, there are no anomalies.
};

/// T = background - (density anomaly) / (scales.density × expansion). The radius 1 is the model's surface.
TemperatureField temperature_of_model(DensitySource source, const Scales& scales, double rayleigh, double background);

/// The reverse: d ln(vs) for a unit of temperature, where the reference has this density [g/cm³].
double speed_per_temperature(const Scales& scales, double rayleigh, double density_per_speed, double density);

}  // namespace lehmann::flow
