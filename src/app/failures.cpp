#include "app/failures.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <thread>

#include "app/signals.hpp"
#include "base/joint_failure.hpp"
#include "formats/logs.hpp"

namespace lehmann {
namespace {

/// Bad input that all ranks know of. Only one of them has the text.
class Refusal : public InputError {
 public:
  using InputError::InputError;
};

void report_failure(const Communicator& ranks, const std::optional<std::filesystem::path>& run_directory,
                    std::string_view reason) {
  std::fflush(stdout);
  fmt::print(stderr, "error{}: {}\n", ranks.size() > 1 ? fmt::format(" on rank {}", ranks.rank()) : "", reason);
  if (!run_directory) return;
  std::error_code reported_above;
  create_directory(*run_directory / "OUTPUT_FILES", reported_above);
  write_error_message(*run_directory, ranks.rank(), reason);
}

/// For a failure that the other ranks cannot know of.
int fail_alone(const Communicator& ranks, int status, const std::function<void()>& report) {
  // The first to fail ends the job long before the others wake.
  if (ranks.size() > 1 && !is_first_to_fail()) std::this_thread::sleep_for(std::chrono::seconds(10));
  report();
  if (ranks.size() > 1) ranks.abort(status);
  return status;
}

constexpr const char* lack_of_time_text =
    "WALL_TIME_LIMIT_IN_MINUTES is too short to get past the last checkpoint. Each job has to build the mesh, and for "
    "kernels to repeat the forward run: allow more time, or more ranks";

}  // namespace

void collect_errors(Diagnostics& diagnostics, const std::function<void()>& stage) {
  try {
    stage();
  } catch (const InputError& error) {
    diagnostics.error(error);
  }
}

void together(const Communicator& ranks, const std::function<void()>& stage) {
  std::optional<std::string> faults;
  try {
    stage();
  } catch (const InputError& error) {
    faults = error.what();
  }
  const auto first = static_cast<int>(ranks.min(faults ? ranks.rank() : ranks.size()));
  if (first < ranks.size()) throw Refusal(faults && first == ranks.rank() ? *faults + '\n' : "");
}

int exit_status_of(const Communicator& ranks, const std::optional<std::filesystem::path>& run_directory,
                   const std::function<void()>& command) {
  const auto report = [&](std::string_view reason) { report_failure(ranks, run_directory, reason); };
  try {
    command();
    return EXIT_SUCCESS;
  } catch (const Refusal& refusal) {
    std::fputs(refusal.what(), stderr);
    return exit_bad_input;
  } catch (const Interruption& interruption) {
    if (interruption.cause() == Interruption::Cause::end_of_part) return EXIT_SUCCESS;
    if (interruption.cause() == Interruption::Cause::stop) return exit_interrupted;
    if (ranks.is_root()) report(lack_of_time_text);
    return exit_failure;
  } catch (const JointFailure& failure) {
    if (ranks.is_root()) report(failure.what());
    return exit_failure;
  } catch (const InputError& error) {
    return fail_alone(ranks, exit_bad_input, [&] { fmt::print(stderr, "{}\n", error.what()); });
  } catch (const std::bad_alloc&) {
    return fail_alone(ranks, exit_failure, [&] { report("the host has run out of memory"); });
  } catch (const std::exception& error) {
    return fail_alone(ranks, exit_failure, [&] { report(error.what()); });
  }
}

void run_to_exit(const Communicator& ranks, const std::optional<std::filesystem::path>& run_directory,
                 const std::function<void()>& command) {
  ignore_file_size_signal();
  const int status = exit_status_of(ranks, run_directory, command);
  if (run_directory) leave_run(ranks, *run_directory, status);
  leave(status);
}

void leave_run(const Communicator& ranks, const std::filesystem::path& run_directory, int status) {
  if (ranks.is_root() && status != exit_bad_input) {
    const std::filesystem::path mark = run_directory / "OUTPUT_FILES/stopped.txt";
    std::error_code absent;
    remove(mark, absent);
    if (status == exit_interrupted) {
      create_directory(mark.parent_path(), absent);
      std::ofstream(mark) << "The run was stopped at a checkpoint. The same command goes on from there.\n";
    }
  }
  leave(status == exit_interrupted ? exit_failure : status);
}

void leave(int status) {
  std::fflush(stdout);
  Communicator::finalize();
  std::_Exit(status);
}

}  // namespace lehmann
