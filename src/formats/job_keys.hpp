/// What the Par_file asks of restarts.
#pragma once

#include "formats/parameters.hpp"

namespace lehmann {

/// Noise runs have none.
inline bool keeps_checkpoints(const Parameters& parameters) { return parameters.integer("NOISE_TOMOGRAPHY") == 0; }

void check_job_keys(const Parameters& parameters, Diagnostics& diagnostics);

}  // namespace lehmann
