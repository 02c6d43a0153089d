/// From an event as its file gives it to the sources that the solver applies.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "earth/earth_model.hpp"
#include "formats/event.hpp"
#include "formats/parameters.hpp"
#include "formats/time_functions.hpp"
#include "mesher/mesh_spec.hpp"

namespace lehmann {

/// Refuses keys that ask for two time functions at once, or for one that cannot be.
void check_time_function_keys(const Parameters& parameters, const Event& event, Diagnostics& diagnostics);

/// What shapes the sources' time functions, besides their own lines and the keys that choose them.
struct PulseRules {
  double least_half_duration = 0;  ///< [s]; five steps of the peer's grid.
  double movie_half_duration = 0;  ///< [s]; added in quadrature.
  std::optional<Pulse> from_file;  ///< Replaces them all.

  /// Sets the two durations, for the peer's time step [s].
  void set_durations(const Parameters& parameters, const MeshSpec& mesh, const EarthModel& earth, double step);
};

/// The half duration [s] that a movie adds to keep its frames smooth; 0 without a movie.
double movie_half_duration(const Parameters& parameters, const MeshSpec& mesh, double radius);

struct PlacedSources {
  std::vector<Source> sources;  ///< Time zero is the earliest one's own time.
  double lead = 0;              ///< How long before time zero the seismograms start [s].
};

PlacedSources place_sources(const Event& event, const Parameters& parameters, const PulseRules& rules,
                            const EarthModel& earth);

/// For each source, its time function's derivative by the width tau = h / 1.628 [s], where h is the half duration that
/// the rules have made of its own. It is zero for a function that has no such duration, such as a file's, which
/// the rules therefore need not have.
std::vector<TimeFunction> width_slopes(const Event& event, const Parameters& parameters, const PulseRules& rules);

}  // namespace lehmann
