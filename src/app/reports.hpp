/// The commands that only tell the user something.
#pragma once

#include "app/request.hpp"
#include "base/communicator.hpp"
#include "formats/run_directory.hpp"

namespace lehmann {

/// `lehmann check`, as the root rank of `ranks`. Bad input throws InputError. What this machine lacks draws only a
/// warning, since a job is often checked on one machine and run on another. With `planned_ranks`, it tells of a job of
/// that size instead of this machine.
void check_run(const Request& request, const Communicator& ranks, int planned_ranks = 0);

/// `lehmann devices`
void list_devices();

/// The warnings about the input, and a few lines on what is simulated.
void introduce(const RunDirectory& run);

}  // namespace lehmann
