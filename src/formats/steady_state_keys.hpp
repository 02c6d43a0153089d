/// What the Par_file asks of kernels for source encoding.
#pragma once

#include <optional>

#include "adjoint/steady_state.hpp"
#include "formats/run_directory.hpp"

namespace lehmann {

/// Nothing unless the run makes steady-state kernels.
std::optional<SteadyState> steady_state_of(const RunDirectory& run);

/// For a run that has its sources and its time grid.
void check_steady_state(const RunDirectory& run, Diagnostics& diagnostics);

}  // namespace lehmann
