#include "app/adjoint_input.hpp"

#include <numeric>

#include "app/failures.hpp"
#include "formats/adjoint_keys.hpp"
#include "formats/adjoint_sources.hpp"
#include "formats/forward_state.hpp"
#include "formats/noise_distribution.hpp"
#include "formats/regular_kernels.hpp"

namespace lehmann {

AdjointInput read_adjoint_input(const RunDirectory& run, std::span<const int> stations, Diagnostics& diagnostics) {
  AdjointInput input;
  if (has_adjoint_sources(run.parameters)) {
    collect_errors(diagnostics, [&] { input.sources = read_adjoint_sources(run, stations, diagnostics); });
  } else if (simulation_type(run.parameters) == SimulationType::gradient) {
    collect_errors(diagnostics, [&] {
      std::vector<StationObservations> read = read_observations(run, stations, diagnostics);
      input.observations.resize(run.stations.size());
      for (std::size_t i = 0; i < read.size(); ++i) input.observations[stations[i]] = std::move(read[i]);
    });
  }
  if (makes_kernels(run.parameters) && run.parameters.flag("SAVE_REGULAR_KL")) {
    collect_errors(diagnostics, [&] { input.grid = read_regular_grid(run, diagnostics); });
  }
  diagnostics.throw_errors();
  return input;
}

AdjointInput read_whole_adjoint_input(RunDirectory& run) {
  std::vector<int> stations(run.stations.size());
  std::ranges::iota(stations, 0);
  Diagnostics diagnostics;
  if (simulation_type(run.parameters) == SimulationType::kernels) {
    collect_errors(diagnostics, [&] { check_forward_state(run); });
  }
  if (run.noise && !run.noise->is_generating) collect_errors(diagnostics, [&] { check_generating_field(run); });
  if (run.noise && run.noise->has_distribution) collect_errors(diagnostics, [&] { check_noise_distribution(run); });
  AdjointInput input = read_adjoint_input(run, stations, diagnostics);
  if (simulation_type(run.parameters) == SimulationType::gradient) {
    check_observed_coverage(run, input.observations, diagnostics);
  }
  run.warnings.append_range(diagnostics.warnings());
  return input;
}

}  // namespace lehmann
