#include "formats/time_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "formats/noise_input.hpp"

namespace lehmann {
namespace {

/// The steps [s] of SPECFEM3D_GLOBE 8.1.1, by NEX and by the kind of crust.
struct StepRow {
  int highest_nex;
  double layered, one_layer, three_dimensional;
};
constexpr StepRow step_table[] = {
    {80, 0.20, 0.252, 0.125},      {96, 0.20, 0.2268, 0.15}, {160, 0.20, 0.252, 0.15},      {256, 0.20, 0.225, 0.17},
    {320, 0.16, 0.16, 0.155},      {480, 0.11, 0.11, 0.11},  {512, 0.1125, 0.1125, 0.1125}, {640, 0.09, 0.09, 0.09},
    {864, 0.0667, 0.0667, 0.0667}, {1152, 0.05, 0.05, 0.05}, {1248, 0.0462, 0.0462, 0.0462}};

double tabulated_step(int nex, CrustKind crust) {
  for (const StepRow& row : step_table) {
    if (nex > row.highest_nex) continue;
    return crust == CrustKind::layered     ? row.layered
           : crust == CrustKind::one_layer ? row.one_layer
                                           : row.three_dimensional;
  }
  return 0.0462 * 624 / nex;
}

/// To a multiple of 0.005 s above 0.1 s, of 0.0005 s above 0.01 s, and so on.
double rounded_down(double step) {
  const double per_second = 2 * std::pow(10.0, std::trunc(2 - std::log10(step)));
  return std::floor(per_second * step) / per_second;
}

}  // namespace

double peer_time_step(const Parameters& parameters, const MeshSpec& mesh, const NamedModel& model) {
  if (parameters.number("DT") > 0) return parameters.number("DT");
  const int nex = std::max(mesh.nex_xi, mesh.nex_eta);
  const double width = std::min(mesh.width_xi, mesh.width_eta) / degree;
  double step = tabulated_step(nex, model.crust_kind);
  if (width < 90 - 1e-9 || nex > 1248) {
    // The time that a P wave takes between the closest points at the top of the inner core.
    step = std::min(step, 0.42727 * (width / nex) * (11.02827 / model.inner_core_speed) * (model.icb_radius / 1221.5));
  }
  // The order of the products can decide the rounding.
  if (mesh.chunks == 6) step *= model.six_chunk_step_factor;
  step = step * model.step_factor * 0.95;
  if (parameters.flag("USE_LDDRK") && parameters.flag("INCREASE_CFL_FOR_LDDRK")) {
    step *= parameters.number("RATIO_BY_WHICH_TO_INCREASE_IT");
  }
  return rounded_down(step);
}

double peer_step_count(const Parameters& parameters, double step, double lead) {
  if (parameters.integer("NSTEP") > 0) return parameters.integer("NSTEP");
  const auto hundreds_covering = [&](double seconds) { return 100 * (std::floor(seconds / (100 * step)) + 1); };
  const double length = 60 * parameters.number("RECORD_LENGTH_IN_MINUTES");
  const double steps = length == 0 ? 5 : hundreds_covering(length) + (lead > 0 ? hundreds_covering(lead) : 0);
  return is_noise_run(parameters) ? 2 * steps - 1 : steps;
}

TimeGrid peer_time_grid(const Parameters& parameters, double step, double lead, Diagnostics& diagnostics) {
  constexpr double most_steps = 1e8;
  const int stride = parameters.integer("NTSTEP_BETWEEN_OUTPUT_SAMPLE");
  const double steps = stride * std::ceil(peer_step_count(parameters, step, lead) / stride);
  if (steps > most_steps) {
    const std::string_view key = parameters.integer("NSTEP") > 0 ? "NSTEP" : "RECORD_LENGTH_IN_MINUTES";
    diagnostics.error(parameters.place(key),
                      fmt::format("{} takes {:g} steps of {} s", parameters.statement(key), steps, step),
                      fmt::format("at most {:g} steps", most_steps));
  }
  return {.start = 0 - lead, .interval = step, .samples = static_cast<int>(std::min(steps, most_steps))};
}

char band_letter(double interval) {
  if (interval >= 1) return 'L';
  if (interval > 0.1) return 'M';
  if (interval > 0.0125) return 'B';
  if (interval > 0.004) return 'H';
  return interval > 0.001 ? 'C' : 'F';
}

}  // namespace lehmann
