#include "app/failures.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>

#include "formats/logs.hpp"
#include "wave/simulation.hpp"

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

void run_to_exit(const Communicator& ranks, const std::optional<std::filesystem::path>& run_directory,
                 const std::function<void()>& command) {
  try {
    command();
    leave(EXIT_SUCCESS);
  } catch (const Refusal& refusal) {
    std::fputs(refusal.what(), stderr);
    leave(exit_bad_input);
  } catch (const Instability& instability) {
    if (ranks.is_root()) report_failure(ranks, run_directory, instability.what());
    leave(exit_failure);
  } catch (const InputError& error) {
    fmt::print(stderr, "{}\n", error.what());
    ranks.abort(exit_bad_input);
  } catch (const std::bad_alloc&) {
    report_failure(ranks, run_directory, "the host has run out of memory");
  } catch (const std::exception& error) {
    report_failure(ranks, run_directory, error.what());
  }
  ranks.abort(exit_failure);
}

void leave(int status) {
  std::fflush(stdout);
  Communicator::finalize();
  std::_Exit(status);
}

}  // namespace lehmann
