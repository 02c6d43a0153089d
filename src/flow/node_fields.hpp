/// The state of a convection on the host, for files and for Python.
#pragma once

#include "flow/convection.hpp"

namespace lehmann::flow {

/// At this rank's surface nodes, and under each from the bottom up. Vectors are Cartesian.
struct NodeFields {
  std::vector<float> positions, velocity, temperature;
  /// Both jump between elements, so these are means of the elements that meet. The pressure lacks the hydrostatic part
  /// of the mean temperature at each radius, and is fixed only up to a constant.
  std::vector<float> viscosity, pressure;
};

/// Every rank takes part.
NodeFields node_fields(Convection& convection);

/// From values in the order of NodeFields.
void set_temperature(Convection& convection, std::span<const float> values);

/// For each direction and each row, the temperature less its mean at that radius; zero outside a region. Every rank
/// takes part, and gets the result.
std::vector<double> temperature_anomalies(Convection& convection, std::span<const Vec3> directions);

}  // namespace lehmann::flow
