/// The files of SIMULATION_TYPE = 2. docs/adjoint.md describes them.
#pragma once

#include "adjoint/source_run.hpp"
#include "formats/run_directory.hpp"

namespace lehmann {

/// Writes src_frechet.NNNNNN, and the adjoint displacement and strain at the source with this index. `sensitivity` has
/// in `shape` the derivative by the width tau of `width_slopes`.
void write_source_derivatives(const RunDirectory& run, std::size_t source, SourceSensitivity sensitivity);

}  // namespace lehmann
