#include "formats/steady_state_keys.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "formats/adjoint_keys.hpp"

namespace lehmann {
namespace {

constexpr std::string_view steady_switch_key = "STEADY_STATE_KERNEL",
                           steady_length_key = "STEADY_STATE_LENGTH_IN_MINUTES";

/// The sources that are sines, whose half duration is their period.
std::vector<PointSource> sine_sources(const RunDirectory& run) {
  const bool are_all = !run.event.is_force && run.parameters.flag("USE_MONOCHROMATIC_CMT_SOURCE");
  std::vector<PointSource> sines = run.event.sources;
  std::erase_if(sines, [&](const PointSource& source) { return !are_all && source.waveform != Waveform::sine; });
  return sines;
}

}  // namespace

std::optional<SteadyState> steady_state_of(const RunDirectory& run) {
  if (!makes_kernels(run.parameters) || !run.parameters.flag(steady_switch_key)) return std::nullopt;
  const double step = run.peer_grid.interval;
  SteadyState state{run.peer_grid, step * std::round(60 * run.parameters.number(steady_length_key) / step)};
  const std::vector<PointSource> sines = sine_sources(run);
  double mean_square = 0;
  for (const PointSource& source : sines) {
    const double period = std::max(source.half_duration, run.physics.shortest_period);
    mean_square += std::pow(2 * pi / period, 2) / static_cast<double>(sines.size());
  }
  state.frequency = std::sqrt(mean_square);
  return state;
}

void check_steady_state(const RunDirectory& run, Diagnostics& diagnostics) {
  const std::optional<SteadyState> state = steady_state_of(run);
  if (!state) return;
  const Parameters& parameters = run.parameters;
  if (simulation_type(parameters) != SimulationType::kernels || is_noise_run(parameters)) {
    diagnostics.error(parameters.place(steady_switch_key),
                      parameters.statement(steady_switch_key) + " needs adjoint sources that repeat themselves",
                      "SIMULATION_TYPE = 3 and NOISE_TOMOGRAPHY = 0");
    return;
  }
  const double period = run.physics.shortest_period, record = state->length + state->delay();
  if (state->length < period || state->delay() < 0) {
    diagnostics.error(
        parameters.place(steady_length_key),
        parameters.statement(steady_length_key) + " is no length for a steady state",
        fmt::format("from the shortest period, {:.4g} minutes, to the record's {:.6g}", period / 60, record / 60));
    return;
  }
  const std::vector<PointSource> sines = sine_sources(run);
  const auto misfit = std::ranges::find_if(sines, [&](const PointSource& source) {
    return std::abs(std::remainder(state->length / source.half_duration, 1)) > 0.02;
  });
  if (misfit == sines.end()) return;
  diagnostics.warning(
      parameters.place(steady_length_key),
      fmt::format("the steady state of {:.6g} s holds {:.3f} periods of {} s: the products of different "
                  "sources cancel only over whole periods",
                  state->length, state->length / misfit->half_duration, misfit->half_duration));
}

}  // namespace lehmann
