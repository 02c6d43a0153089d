/// How a command ends, on any number of ranks: with status 0, with 2 for bad input, or with 1 for any other failure.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "base/communicator.hpp"
#include "base/errors.hpp"

namespace lehmann {

inline constexpr int exit_failure = 1, exit_bad_input = 2;

/// Runs `stage`. An InputError joins the others, so that the search for more can go on.
void collect_errors(Diagnostics& diagnostics, const std::function<void()>& stage);

/// Every rank calls it. If `stage` throws InputError on any of them, they all stop, and the first of those reports it.
void together(const Communicator& ranks, const std::function<void()>& stage);

/// Runs `command` and ends the process. A failure other than bad input also goes into SPECFEM3D_GLOBE's error file in
/// `run_directory`, if there is one.
[[noreturn]] void run_to_exit(const Communicator& ranks, const std::optional<std::filesystem::path>& run_directory,
                              const std::function<void()>& command);

/// Every rank calls it. No destructor runs: the system frees a mesh much sooner than they would.
[[noreturn]] void leave(int status);

}  // namespace lehmann
