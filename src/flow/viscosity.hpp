/// The viscosity at the elements' points.
#pragma once

#include "flow/shell_mesh.hpp"

namespace lehmann::flow {

class Viscosity {
 public:
  /// The mesh has to stay in place.
  Viscosity(const ShellMesh& mesh, const Rheology& rheology);

  [[nodiscard]] bool feels_temperature() const { return feels_temperature_; }
  [[nodiscard]] bool feels_stress() const { return limits_.feels_stress != 0; }

  /// Without a velocity, the shear rate is taken to be 1.
  void update(const Array& temperature, const Array* velocity);

  [[nodiscard]] const Array& values() const { return values_; }
  /// Means over the volume: the harmonic one of the whole, and the arithmetic one of each layer.
  [[nodiscard]] double harmonic_mean() const { return harmonic_mean_; }
  [[nodiscard]] const std::vector<double>& layer_means() const { return layer_means_; }

 private:
  const ShellMesh& mesh_;
  Array law_, values_;
  LawLimits limits_;
  bool feels_temperature_ = false;
  double harmonic_mean_ = 1;
  std::vector<double> layer_means_;
};

}  // namespace lehmann::flow
