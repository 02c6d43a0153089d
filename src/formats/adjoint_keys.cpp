#include "formats/adjoint_keys.hpp"

#include <fmt/format.h>

#include <cctype>

#include "io/text.hpp"

namespace lehmann {

bool makes_kernels(const Parameters& parameters) {
  const SimulationType type = simulation_type(parameters);
  return type == SimulationType::kernels || (type == SimulationType::gradient && !parameters.flag("MISFIT_ONLY"));
}

bool has_adjoint_sources(const Parameters& parameters) {
  const SimulationType type = simulation_type(parameters);
  return type == SimulationType::source_derivatives || type == SimulationType::kernels;
}

std::optional<MisfitKind> misfit_kind(const Parameters& parameters) {
  const std::string name = lower_case(parameters.text("MISFIT_TYPE"));
  if (name == "waveform") return MisfitKind::waveform;
  if (name == "traveltime") return MisfitKind::traveltime;
  if (name == "phase") return MisfitKind::phase;
  return std::nullopt;
}

std::array<double, 2> misfit_periods(const Parameters& parameters, double mesh_period) {
  const double asked = parameters.number("MISFIT_SHORTEST_PERIOD"), shortest = asked > 0 ? asked : mesh_period;
  const double longest = parameters.number("MISFIT_LONGEST_PERIOD");
  return {shortest, longest > 0 ? longest : 5 * shortest};
}

std::string component_list(std::string_view text) {
  std::string letters;
  for (const unsigned char character : text) {
    const char letter = static_cast<char>(std::toupper(character));
    if (!component_letters.contains(letter) || letters.contains(letter)) return {};
    letters += letter;
  }
  return letters;
}

void check_adjoint_keys(const Parameters& parameters, Diagnostics& diagnostics) {
  const auto refuse = [&](std::string_view key, std::string_view fault, const std::string& allowed) {
    diagnostics.error(parameters.place(key), fmt::format("{} {}", parameters.statement(key), fault), allowed);
  };
  if (simulation_type(parameters) == SimulationType::source_derivatives) {
    for (const std::string_view key : {"MOVIE_SURFACE", "MOVIE_VOLUME"}) {
      if (!parameters.flag(key)) continue;
      diagnostics.warning(parameters.place(key),
                          parameters.statement(key) + " only lengthens the sources: a run of type 2 makes no movie");
    }
  }
  if (simulation_type(parameters) != SimulationType::gradient) return;
  if (!misfit_kind(parameters)) refuse("MISFIT_TYPE", "is unknown", "waveform, traveltime or phase");
  if (component_list(parameters.text("MISFIT_COMPONENTS")).empty()) {
    refuse("MISFIT_COMPONENTS", "is not a list of components", "some of the letters N, E, R, T and Z, each once: ZRT");
  }
}

void check_misfit_periods(const Parameters& parameters, double mesh_period, double interval, Diagnostics& diagnostics) {
  if (simulation_type(parameters) != SimulationType::gradient) return;
  const auto [shortest, longest] = misfit_periods(parameters, mesh_period);
  const Place place = parameters.place("MISFIT_SHORTEST_PERIOD");
  if (longest <= shortest) {
    diagnostics.error(parameters.place("MISFIT_LONGEST_PERIOD"),
                      parameters.statement("MISFIT_LONGEST_PERIOD") + " leaves no band",
                      fmt::format("more than the shortest period, {:.4g} s", shortest));
  } else if (shortest < 4 * interval) {
    diagnostics.error(place,
                      fmt::format("the misfit's shortest period, {:.4g} s, is too short for the seismograms", shortest),
                      fmt::format("at least four of their intervals, {:.4g} s", 4 * interval));
  } else if (shortest < 0.99 * mesh_period) {
    diagnostics.warning(place, fmt::format("{} is under the {:.1f} s that the mesh resolves",
                                           parameters.statement("MISFIT_SHORTEST_PERIOD"), mesh_period));
  }
}

}  // namespace lehmann
