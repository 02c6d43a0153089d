/// What the Par_file asks of an adjoint run.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "adjoint/misfit.hpp"
#include "formats/parameters.hpp"

namespace lehmann {

/// The numbers are those of SIMULATION_TYPE.
enum class SimulationType {
  forward = 1,
  source_derivatives = 2,  ///< Of the adjoint sources in SEM/.
  kernels = 3,             ///< Of the same.
  gradient = 4,            ///< Lehmann's own: kernels of the misfit against observed seismograms.
};

inline SimulationType simulation_type(const Parameters& parameters) {
  return static_cast<SimulationType>(parameters.integer("SIMULATION_TYPE"));
}
bool makes_kernels(const Parameters& parameters);
/// Those in SEM/, at the stations of DATA/STATIONS_ADJOINT.
bool has_adjoint_sources(const Parameters& parameters);

/// Nothing if MISFIT_TYPE names none.
std::optional<MisfitKind> misfit_kind(const Parameters& parameters);
/// The corners of the misfit's filter [s], on a mesh that resolves this period.
std::array<double, 2> misfit_periods(const Parameters& parameters, double mesh_period);

/// The letters of the components that can be read: north, east, radial, transverse and up.
inline constexpr std::string_view component_letters = "NERTZ";
/// Letters of components, in upper case. Empty if the text has anything else, or one of them twice.
std::string component_list(std::string_view text);

void check_adjoint_keys(const Parameters& parameters, Diagnostics& diagnostics);
/// For a record that is sampled at this interval [s].
void check_misfit_periods(const Parameters& parameters, double mesh_period, double interval, Diagnostics& diagnostics);

}  // namespace lehmann
