/// What the Par_file asks of restarts.
#pragma once

#include "formats/parameters.hpp"

namespace lehmann {

void check_job_keys(const Parameters& parameters, Diagnostics& diagnostics);

}  // namespace lehmann
