/// DATA/CMTSOLUTION and DATA/FORCESOLUTION, in the files' own units.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "base/vector.hpp"
#include "formats/calendar.hpp"

namespace lehmann {

inline constexpr double dyne_centimetre = 1e-7;  ///< in N m

/// Where a source lies.
struct Focus {
  double latitude = 0, longitude = 0;  ///< [degrees]
  double depth = 0;                    ///< [km]
};

/// The numbers are those of a FORCESOLUTION.
enum class Waveform { gaussian = 0, ricker = 1, step = 2, sine = 3, narrow_gaussian = 4 };

struct PointSource {
  double time_shift = 0;     ///< [s]
  double half_duration = 0;  ///< [s]; the frequency [Hz] of a Ricker wavelet, and the period of a sine.
  Focus location;
  std::array<double, 6> moment{};  ///< Mrr, Mtt, Mpp, Mrt, Mrp, Mtp [dyne cm]; r is up, t south and p east.
  Vec3 force;                      ///< South, east and up [N].
  Waveform waveform = Waveform::step;
  int depth_line = 0;  ///< Where the file gives the depth.

  /// On the axes south, east and up [N m].
  [[nodiscard]] Mat3 moment_tensor() const;
  /// The scalar moment sqrt(M : M / 2) [N m], or the size of the force [N].
  [[nodiscard]] double size() const;
};

/// The catalogue's first line of a CMTSOLUTION.
struct Hypocentre {
  Instant time;
  Focus location;
  double body_wave_magnitude = 0, surface_wave_magnitude = 0;
  std::string region;
};

struct Event {
  std::string name;  ///< The first source's.
  bool is_force = false;
  std::optional<Hypocentre> hypocentre;
  std::vector<PointSource> sources;

  // These need at least one source.
  [[nodiscard]] double earliest_shift() const;
  /// Time zero of the seismograms: the hypocentre's time, or the start of 2000 without one, plus the earliest shift.
  [[nodiscard]] Instant time_zero() const;
  /// One source for them all: the sum of the moments and forces, at the mean of the places weighted by size, with the
  /// first source's half duration.
  [[nodiscard]] PointSource centroid() const;
};

/// Mw = 2/3 log10(M0 / dyne cm) - 10.7 (Hanks & Kanamori 1979), for a scalar moment in N m.
double moment_magnitude(double scalar_moment);

/// Read the text of a file, which messages call `file`. An event without sources comes with an error.
Event parse_moment_sources(std::string_view text, const std::string& file, Diagnostics& diagnostics);
Event parse_force_sources(std::string_view text, const std::string& file, Diagnostics& diagnostics);

}  // namespace lehmann
