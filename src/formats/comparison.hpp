/// What `lehmann gradient` compares the seismograms with, and the table of what it finds. See docs/adjoint.md.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "adjoint/misfit.hpp"
#include "formats/stored_traces.hpp"

namespace lehmann {

MisfitRule misfit_rule(const RunDirectory& run);

/// One station's observations, on `run.output_grid`.
struct StationObservations {
  std::vector<Observation> traces;
  std::string components;  ///< The letter of each.
};

/// What a caller has in place of OBSERVED_PATH and WINDOW_FILE.
struct GivenObservations {
  std::optional<std::vector<GivenTrace>> traces;
  std::optional<InputText> windows;
};

/// For each of these indices into `run.stations`, what the Par_file asks to measure there, which may be nothing.
std::vector<StationObservations> read_observations(const RunDirectory& run, std::span<const int> stations,
                                                   Diagnostics& diagnostics, const GivenObservations& given = {});
/// For those of all stations. Throws InputError if there is nothing to measure, and warns of stations without traces.
void check_observed_coverage(const RunDirectory& run, const std::vector<StationObservations>& observations,
                             Diagnostics& diagnostics, const GivenObservations& given = {});

struct MeasuredWindow {
  int station = 0;
  char component = 'Z';
  Window window;
  Measurement measurement;
};

std::filesystem::path misfit_table_path(const RunDirectory& run);
/// Writes them in the order of the stations, and returns the sum of their misfits.
double write_misfit_table(const RunDirectory& run, std::vector<MeasuredWindow> windows);

}  // namespace lehmann
