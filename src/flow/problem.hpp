/// Boussinesq convection without inertia, in a spherical shell or a part of it:
///
///     div u = 0,     -grad p + div[eta (grad u + grad u^T)] + Ra T up = 0,     dT/dt + u . grad T = kappa lap T + H
///
/// Nothing in this folder has a unit, unless it says so: lengths count in the planet's radius R, times in R²/kappa,
/// stresses in eta_0 kappa/R², and temperatures in the contrast across the mantle.
#pragma once

#include <array>
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "base/vector.hpp"

namespace lehmann::flow {

class RadialGrid;

inline constexpr double unlimited = std::numeric_limits<double>::infinity();
/// What single precision lets a solve reach.
inline constexpr double finest_tolerance = 1e-6;

/// The shell, and the nodes of a trilinear mesh whose accuracy is asked for.
struct Domain {
  std::vector<double> radii;  ///< Ascending.
  /// For the whole shell: its surface has as many nodes as twelve square caps with so many cells a side.
  int cap_cells = 0;
  /// For a region: the colatitudes and the longitudes, ascending. Its walls are free to slip, and let no heat through.
  std::array<std::vector<double>, 2> angles;

  [[nodiscard]] bool is_global() const { return cap_cells > 0; }
};

/// With the depth z = 1 - r, the viscosity is first
///
///     ln eta = constant + constant_gradient z + slope T + (activation + activation_gradient z) / (T + offset)
///
/// With the shear rate g = sqrt(2 e:e), a power law turns it into eta^(1/n) g^(1/n - 1), and yielding sets against it
/// eta_y = min(cohesion + friction z, strength) / g + yield_offset.
struct ViscosityLayer {
  double bottom = 0;  ///< The radius down to which it reaches.
  double constant = 0, constant_gradient = 0, slope = 0, activation = 0, activation_gradient = 0, offset = 1;
  double stress_exponent = 1;  ///< n
  double cohesion = unlimited, friction = 0, strength = unlimited;

  bool operator==(const ViscosityLayer&) const = default;
};

struct Rheology {
  std::vector<ViscosityLayer> layers{{}};            ///< From the top down. The last reaches the bottom in any case.
  double coldest = -unlimited, hottest = unlimited;  ///< The law sees no temperature beyond these.
  bool yields_in_series = true;                      ///< 1 / (1/eta + 1/eta_y), else the smaller of the two.
  double yield_offset = 0;
  double least = 0, most = unlimited;  ///< Limits, applied last.
  bool follows_temperature = true;     ///< Else the viscosity stays as it is at the start.
};

/// The top or the bottom. No fluid passes through either.
struct Boundary {
  /// South and east, at a direction and a time. Without it the boundary is free to slip.
  std::function<std::array<double, 2>(Vec3, double)> velocity;
  bool gives_flux = false;
  double heat = 0;  ///< The temperature, or the flux into the shell.
};

/// Fills the rows of the radial line under a direction. It is called from many threads.
using TemperatureField = std::function<void(Vec3, const RadialGrid&, std::span<double>)>;

struct Problem {
  Domain domain;
  double rayleigh = 0, heating = 0, diffusivity = 1;  ///< Ra, H and kappa
  Rheology rheology;
  Boundary bottom{.heat = 1}, top;

  TemperatureField temperature;      ///< At the start.
  bool starts_at_boundaries = true;  ///< Given temperatures hold from the start, not only from the first step on.

  double tolerance = 1e-5;  ///< Of the error in velocity and pressure, relative to their size.
  int most_iterations = 500;
  double stress_tolerance = 1e-3;  ///< Of the change in velocity between passes, where viscosity feels stress.
  int most_passes = 200;

  /// A step is min(courant / (2 max sum |u_k| / h_k), h_min² / 2), with the domain's node spacings h, unless fixed.
  double courant = 0.9, fixed_step = 0;
};

/// What gives the solution its dimensions, in SI units.
struct Scales {
  double radius = 6371e3, gravity = 9.81, viscosity = 1e21, diffusivity = 1e-6;
  double density = 3340, density_above = 1030, density_below = 6600;

  [[nodiscard]] double stress() const { return viscosity * diffusivity / (radius * radius); }
  /// The fraction of its density that the mantle loses for a unit of temperature: alpha Delta T.
  [[nodiscard]] double expansion(double rayleigh) const { return rayleigh * stress() / (density * gravity * radius); }
};

}  // namespace lehmann::flow
