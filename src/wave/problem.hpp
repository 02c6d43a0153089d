/// What to simulate: the physics, the sources and the receivers. Nothing here knows of a mesh or a file format.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "base/resampler.hpp"
#include "base/vector.hpp"

namespace lehmann {

enum class Attenuation {
  none,             ///< The moduli at 1 Hz.
  dispersion_only,  ///< The unrelaxed moduli, and no damping.
  full,
};

/// Q falls to 30 within 15 degrees outside a circle.
struct Sponge {
  Vec3 centre;        ///< A unit vector.
  double radius = 0;  ///< In radians.
};

struct Physics {
  /// The shortest period [s] that the mesh is meant for. It bounds the time step and places the absorption band,
  /// which runs from here to 10^1.75 times as long.
  double shortest_period = 0;
  Attenuation attenuation = Attenuation::none;
  bool gravity = false;      ///< In the Cowling approximation.
  double rotation_rate = 0;  ///< About +z [rad/s].
  bool oceans = false;       ///< The water's mass loads the surface.
  bool absorbing = false;    ///< The cut faces of a regional mesh absorb.
  std::optional<Sponge> sponge;
};

/// A point below the local solid surface.
struct Site {
  Vec3 direction;    ///< A geocentric unit vector.
  double depth = 0;  ///< [km]
};

/// A function of time [s] that is zero before `begin` and constant after `end`, which may be infinite.
struct TimeFunction {
  std::function<double(double)> value;
  double begin = 0, end = 0;
  double sampling = 0;  ///< Samples this far apart [s] describe it without aliasing.
};

/// The force density  (force - moment . grad) delta(x - site) history(t),  in the planet's Cartesian frame.
struct Source {
  Site site;
  Mat3 moment{};  ///< [N m]
  Vec3 force;     ///< [N]
  TimeFunction history;
};

struct Receiver {
  Site site;
  Mat3 axes = identity_matrix;  ///< The rows are the directions of its three components.
};

/// One receiver's record on a time grid.
struct Seismogram {
  std::array<std::vector<float>, 3> displacement;  ///< [m], along the receiver's axes 0, 1 and 2.
  std::array<std::vector<float>, 6> strain;  ///< Tensor components 00, 11, 22, 01, 02, 12; empty unless asked for.
};

}  // namespace lehmann
