/// A spherically symmetric planet, with the gravity that follows from its density.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "earth/material.hpp"

namespace lehmann {

inline constexpr double earth_radius = 6371;  ///< [km]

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

  /// The radius of the Moho: the top of the outermost shell whose P waves reach 7.4 km/s, else the surface.
  [[nodiscard]] double moho_radius() const;
  /// The top of the outermost fluid shell; 0 without one.
  [[nodiscard]] double core_radius() const;
  /// The top of the solid shells at the centre, where fluid lies above them; else 0.
  [[nodiscard]] double inner_core_radius() const;

  /// How the mantle's top values go on upward.
  enum class Continuation { constant, extrapolated };
  /// The same planet with mantle in place of its crust, as the ground for a 3-D crust. Gravity stays as it was.
  [[nodiscard]] RadialModel without_crust(Continuation continuation) const;
  /// The model whose density goes with `gravity`: this one, or the one that it came from by `without_crust`.
  [[nodiscard]] const RadialModel& hydrostatic() const { return with_crust_ ? *with_crust_ : *this; }
  /// The same planet with the Voigt average in place of any anisotropy.
  [[nodiscard]] RadialModel made_isotropic() const;

 private:
  std::string name_;
  std::vector<Shell> shells_;
  std::vector<double> gravity_table_;
  std::shared_ptr<const RadialModel> with_crust_;
};

/// PREM (Dziewonski & Anderson 1981), its ocean replaced by upper crust.
struct PremOptions {
  bool anisotropic = true;  ///< Radially anisotropic from 24.4 to 220 km depth.
  bool one_crust = false;   ///< The upper crust's values down to the Moho.
};
RadialModel prem(PremOptions options = {});

/// iasp91 (Kennett & Engdahl 1991), with density and Q after PREM.
RadialModel iasp91(bool one_crust = false);
/// ak135-f (Kennett, Engdahl & Buland 1995; Montagner & Kennett 1996), with continental crust for its ocean and mud.
RadialModel ak135f();
/// 1066a (Gilbert & Dziewonski 1975).
RadialModel model_1066a();
/// STW105 (Kustowski, Ekström & Dziewonski 2008), its ocean replaced by upper crust.
RadialModel stw105();

}  // namespace lehmann
