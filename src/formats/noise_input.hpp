/// The folder NOISE_TOMOGRAPHY/, and the keys of a noise simulation.
#pragma once

#include <filesystem>
#include <string>

#include "base/errors.hpp"
#include "base/vector.hpp"

namespace lehmann {

class Parameters;
struct RunDirectory;

// SPECFEM3D_GLOBE applies S_squared and the surface field in its own units, which on the Earth are these.
inline constexpr double noise_length_unit = 6371;       ///< R [km]
inline constexpr double noise_force_unit = 1.05036e25;  ///< pi G rho² R⁴ [N]

struct NoiseInput {
  /// Step 1. Steps 2 and 3 run the ensemble forward field instead.
  bool is_generating = false;
  /// The record's length [s], over which the generating field is reversed. Zero lag is at its middle.
  double duration = 0;
  double bandwidth = 0;           ///< Of the sources [rad/s].
  bool has_distribution = false;  ///< In files. Step 1 needs none.

  int main_number = 0;  ///< From 1, among the stations within the mesh.
  std::string main_code;
  Vec3 main_direction;  ///< North, east and up.
  std::string spectrum_checksum;
};

bool is_noise_run(const Parameters& parameters);
void check_noise_keys(const Parameters& parameters, Diagnostics& diagnostics);

/// Gives a run that has its stations and its time grid its `noise`, and the force at the main station as its event and
/// its one source. Throws one InputError with all of `diagnostics` if there is no such force.
void read_noise_input(RunDirectory& run, Diagnostics& diagnostics);

/// The small files in which SPECFEM3D_GLOBE repeats the input.
void write_noise_notes(const RunDirectory& run);

}  // namespace lehmann
