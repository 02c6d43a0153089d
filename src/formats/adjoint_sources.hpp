/// The adjoint sources in SEM/, for the stations of DATA/STATIONS_ADJOINT. docs/adjoint.md has the rules.
#pragma once

#include <span>
#include <vector>

#include "adjoint/sensitivity.hpp"
#include "formats/run_directory.hpp"

namespace lehmann {

/// Of these indices into `run.stations`. Traces that are all zero are left out, and a station whose traces differ in
/// their grids gives a source for each grid.
std::vector<AdjointSource> read_adjoint_sources(const RunDirectory& run, std::span<const int> stations,
                                                Diagnostics& diagnostics);

}  // namespace lehmann
