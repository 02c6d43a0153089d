/// What SAVE_FORWARD leaves for a kernel run.
///
/// That run repeats the forward run, which is faster than reading a wavefield. So the file only says what the forward
/// field depended on: it vouches that the adjoint sources belong to the field that will be rebuilt.
#pragma once

#include "formats/run_directory.hpp"

namespace lehmann {

/// For one rank.
void write_forward_state(const RunDirectory& run);
/// Throws InputError if the file is missing or damaged, or was made from other settings, model files or sources.
void check_forward_state(const RunDirectory& run);

}  // namespace lehmann
