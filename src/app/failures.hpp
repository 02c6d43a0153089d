/// How a command ends, on any number of ranks.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "base/communicator.hpp"
#include "base/errors.hpp"

namespace lehmann {

/// The last is known only within the program: see `leave_run`.
inline constexpr int exit_failure = 1, exit_bad_input = 2, exit_interrupted = -1;

/// A run ends before its results, with a checkpoint of what it has done. All ranks throw it together.
class Interruption : public std::exception {
 public:
  enum class Cause {
    end_of_part,   ///< Of NUMBER_OF_RUNS, which is a success.
    stop,          ///< By a signal, or at the wall-time limit.
    lack_of_time,  ///< At that limit, with nothing gained: another such job would get no further.
  };
  explicit Interruption(Cause cause) : cause_(cause) {}
  [[nodiscard]] Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

/// Runs `stage`. An InputError joins the others, so that the search for more can go on.
void collect_errors(Diagnostics& diagnostics, const std::function<void()>& stage);

/// Every rank calls it. If `stage` throws InputError on any of them, they all stop, and the first of those reports it.
void together(const Communicator& ranks, const std::function<void()>& stage);

/// Runs `command`, reports its failure once, and returns the exit status. A failure that the other `ranks` cannot know
/// of ends the whole job instead. One other than bad input also goes into SPECFEM3D_GLOBE's error file in
/// `run_directory`, if there is one.
int exit_status_of(const Communicator& ranks, const std::optional<std::filesystem::path>& run_directory,
                   const std::function<void()>& command);

/// The same, and then it ends the process.
[[noreturn]] void run_to_exit(const Communicator& ranks, const std::optional<std::filesystem::path>& run_directory,
                              const std::function<void()>& command);

/// `leave`, for a simulation. One that was interrupted has failed, and says in OUTPUT_FILES/stopped.txt that the same
/// command will go on.
[[noreturn]] void leave_run(const Communicator& ranks, const std::filesystem::path& run_directory, int status);

/// Every rank calls it. No destructor runs: the system frees a mesh much sooner than they would.
[[noreturn]] void leave(int status);

}  // namespace lehmann
