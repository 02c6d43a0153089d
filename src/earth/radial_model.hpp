/// A spherically symmetric planet, with the gravity that follows from its density.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "earth/material.hpp"

namespace lehmann {

/// The space between two discontinuities. A jump in Q alone counts as one; a mere kink does not.
struct Shell {
  double bottom = 0, top = 0;  ///< Radii [km].
  /// The material at a radius, continuous from `bottom` to `top` inclusive.
  std::function<Material(double)> at;

  [[nodiscard]] bool is_fluid() const { return at(top).vsv == 0; }
};

class RadialModel {
 public:
  /// `shells` fill the planet from the centre outward. The last one is solid: an ocean is a load, not a shell.
  RadialModel(std::string name, std::vector<Shell> shells);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::vector<Shell>& shells() const { return shells_; }
  [[nodiscard]] double radius() const { return shells_.back().top; }

  /// The index of the shell that holds a radius. An interface belongs to the deeper side.
  [[nodiscard]] int shell_at(double radius) const;
  [[nodiscard]] Material at(double radius) const;
  /// The acceleration of gravity [km/s²].
  [[nodiscard]] double gravity(double radius) const;

 private:
  std::string name_;
  std::vector<Shell> shells_;
  std::vector<double> gravity_table_;
};

/// PREM (Dziewonski & Anderson 1981), its ocean replaced by upper crust.
struct PremOptions {
  bool anisotropic = true;  ///< Radially anisotropic from 24.4 to 220 km depth.
  bool one_crust = false;   ///< The upper crust's values down to the Moho.
};
RadialModel prem(PremOptions options = {});

}  // namespace lehmann
