/// The temperature, carried by a velocity that stays as it is during a step.
#pragma once

#include "flow/shell_mesh.hpp"

namespace lehmann::flow {

class Heat {
 public:
  /// Both have to stay in place.
  Heat(ShellMesh& mesh, const Problem& problem);

  [[nodiscard]] Array& temperature() { return temperature_; }
  /// A whole field. Given temperatures hold again from the next step on.
  void set_temperature(std::span<const float> values);

  /// Takes one step and returns its length. Where that is beyond the stability of the third-order Runge-Kutta scheme
  /// of Shu & Osher (1988), J. Comput. Phys. 77, 439-471, it is taken in parts, which cost little beside a Stokes
  /// solve.
  double advance(const Array& velocity);

  /// The upward flux of heat through the bottom and the top at each node. Where the temperature is given, it is what
  /// keeps the node at that temperature: the consistent boundary flux, which is as accurate as the temperature itself.
  [[nodiscard]] std::array<std::vector<double>, 2> boundary_fluxes(const Array& velocity);

 private:
  void hold_boundaries();
  void find_heating(const Array& velocity);

  ShellMesh& mesh_;
  const Problem& problem_;
  Array temperature_, start_, heating_, rows_;
  double longest_step_, conduction_rate_;
  bool holds_boundaries_ = false;
};

}  // namespace lehmann::flow
