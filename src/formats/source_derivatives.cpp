#include "formats/source_derivatives.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/time_grid.hpp"
#include "formats/traces.hpp"
#include "io/output_file.hpp"

namespace lehmann {
namespace {

/// SPECFEM3D_GLOBE's adjoint traces carry its scale of force on the Earth, pi G rho² R³, and scripts expect that.
constexpr double adjoint_trace_factor = 1.6487e18;

/// By Mrr, Mtt, Mpp, Mrt, Mrp and Mtp [dyne cm], with t south; by east, north and depth [m]; by time shift and tau [s].
std::string derivative_lines(const SourceSensitivity& sensitivity) {
  const auto [nn, ee, zz, ne, nz, ez] = sensitivity.moment;
  const auto [north, east, up] = sensitivity.position;
  std::string text;
  const auto add = [&](double value) { text += fmt::format("{:16.8e}\n", value + 0.0); };  // the sum has no -0
  for (const double value : {zz, nn, ee, -nz, ez, -ne}) add(value * dyne_centimetre);
  for (const double value : {east, north, -up}) add(value * metre);
  add(sensitivity.delay);
  add(sensitivity.shape);
  return text;
}

}  // namespace

void write_source_derivatives(const RunDirectory& run, std::size_t source, SourceSensitivity sensitivity) {
  Station place;
  place.network = "NT";
  place.name = fmt::format("S{:06}", source + 1);
  StationRecord record{&place};
  for (int axis = 0; axis < 3; ++axis) {
    record.traces.push_back({.channel = {band_letter(run.output_grid.interval), 'X', "NEZ"[axis]},
                             .samples = std::move(sensitivity.field.displacement[axis])});
  }
  append_strain(sensitivity.field, record);
  for (Trace& trace : record.traces) {
    std::ranges::reverse(trace.samples);  // into adjoint time
    for (float& value : trace.samples)
      value = static_cast<float>(adjoint_trace_factor * sensitivity.field_unit * value);
  }
  ascii_files(run, true)->write(record);
  write_file(run.output_folder() / fmt::format("src_frechet.{:06}", source + 1), derivative_lines(sensitivity));
}

}  // namespace lehmann
