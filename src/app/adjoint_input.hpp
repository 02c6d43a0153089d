/// What drives an adjoint run: the sources in SEM/, or observed seismograms.
#pragma once

#include <span>
#include <vector>

#include "adjoint/sensitivity.hpp"
#include "formats/comparison.hpp"
#include "formats/regular_kernels.hpp"

namespace lehmann {

/// SIMULATION_TYPE asks for either sources or observations; a forward run has neither.
struct AdjointInput {
  std::vector<AdjointSource> sources;
  std::vector<StationObservations> observations;  ///< By station; empty for those that were not read.
  RegularGrid grid;                               ///< Of SAVE_REGULAR_KL.
  bool is_whole = false;                          ///< Of all stations: a rank that has this need not read its own.
};

/// Of these stations. Throws one InputError with the errors in all their files.
AdjointInput read_adjoint_input(const RunDirectory& run, std::span<const int> stations, Diagnostics& diagnostics);
/// Of all stations, so that one rank can list every error before any work starts. It checks the files of earlier runs
/// too, and adds to the run's warnings.
AdjointInput read_whole_adjoint_input(RunDirectory& run);

}  // namespace lehmann
