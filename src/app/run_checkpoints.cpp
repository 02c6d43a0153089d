#include "app/run_checkpoints.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <limits>

#include "app/failures.hpp"
#include "app/signals.hpp"
#include "base/joint_failure.hpp"
#include "base/progress.hpp"
#include "wave/stability_watch.hpp"

namespace lehmann {
namespace {

double seconds_or_never(double minutes) { return minutes > 0 ? 60 * minutes : std::numeric_limits<double>::infinity(); }

std::string percent_text(double part) { return fmt::format("{:.1f}%", 100 * part); }

}  // namespace

FileRecipe adjoint_recipe(const AdjointInput& input) {
  if (input.sources.empty() && input.observations.empty()) return {};
  Checksum checksum;
  for (const AdjointSource& source : input.sources) {
    for (const std::vector<float>& force : source.force) checksum.add(bytes_of(force)).add(";");
    checksum.add(bytes_of(std::array{source.grid.start, source.grid.interval}));
  }
  for (const StationObservations& station : input.observations) {
    checksum.add(station.components).add(";");
    for (const Observation& trace : station.traces) checksum.add(bytes_of(trace.samples)).add(bytes_of(trace.windows));
  }
  return {{input.sources.empty() ? "the observed data" : "the adjoint sources' content", checksum.text()}};
}

RunCheckpoints::RunCheckpoints(const RunDirectory& run, FileRecipe adjoint, const Mesh& mesh, const Communicator& ranks)
    : run_(run),
      mesh_(mesh),
      ranks_(ranks),
      path_(checkpoint_path(run)),
      parts_(run.parameters.integer("NUMBER_OF_RUNS")),
      part_(run.parameters.integer("NUMBER_OF_THIS_RUN")),
      interval_(seconds_or_never(run.parameters.number("CHECKPOINT_INTERVAL_IN_MINUTES"))),
      time_limit_(seconds_or_never(run.parameters.number("WALL_TIME_LIMIT_IN_MINUTES"))),
      adjoint_(std::move(adjoint)) {
  std::error_code counts_as_missing;
  if (ranks_.max(ranks_.is_root() && exists(path_, counts_as_missing) ? 1 : 0) > 0) {
    open_stored();
  } else if (part_ > 1) {
    together(ranks_, [&] {
      throw InputError({path_.string()}, fmt::format("does not exist, and NUMBER_OF_THIS_RUN = {} needs it", part_),
                       fmt::format("the checkpoint that run {} of {} leaves", part_ - 1, parts_));
    });
  }
}

void RunCheckpoints::open_stored() {
  const Stopwatch reading;
  together(ranks_, [&] { stored_ = std::make_unique<StoredCheckpoint>(path_, ranks_); });
  saving_seconds_ = reading.seconds();
  together(ranks_, [&] {
    if (!ranks_.is_root()) return;
    const std::vector<std::string> changes = recipe_changes(stored_->head().recipe, recipe());
    if (!changes.empty()) throw stored_->refusal(fmt::format("is stale: {}", fmt::join(changes, "; ")));
  });
  earlier_ = stored_->head();
  saved_done_ = earlier_->done;
}

const FileRecipe& RunCheckpoints::recipe() {
  if (recipe_.empty() && ranks_.is_root()) {
    recipe_ = state_recipe(run_);
    recipe_.merge(adjoint_);
  }
  return recipe_;
}

std::optional<double> RunCheckpoints::time_step() const {
  return earlier_ ? std::optional(earlier_->time_step) : std::nullopt;
}

void RunCheckpoints::skip_finished_part() const {
  if (part_ < parts_ && saved_done_ * parts_ >= part_) end_part();
}

void RunCheckpoints::tell(const std::string& label, const std::string& text) const {
  if (!ranks_.is_root()) return;
  if (log_ != nullptr) log_->note(fmt::format("{} {}\n\n", label, text));
  fmt::print("{:8} {}\n", label, text);
  std::fflush(stdout);
}

void RunCheckpoints::start(double time_step, const SolverLog* log) {
  catch_checkpoint_signal();
  catch_stop_signal();
  time_step_ = time_step;
  log_ = log;
  since_saving_ = since_poll_ = {};
  if (earlier_) tell("Resumed", fmt::format("at {}, from {}", percent_text(saved_done_), path_.string()));
}

void RunCheckpoints::resume(const StateDescription& state) {
  if (!stored_) return;
  StateArchive archive(*stored_, mesh_, ranks_);
  state(archive);
}

// Only the hosts take part, so a device's queue runs on.
RunCheckpoints::Wishes RunCheckpoints::poll() {
  constexpr double poll_seconds = 0.1, most_steps = 100, spared_part = 0.05;
  const double elapsed = since_poll_.seconds();
  const double spared = std::max(spared_part * time_limit_, 2 * saving_seconds_) + elapsed;
  const auto vote = [](bool yes) { return yes ? -1.0 : 0.0; };
  std::array<double, 4> votes{vote(take_checkpoint_signal() || since_saving_.seconds() >= interval_),
                              vote(has_stop_signal()), vote(process_seconds() > time_limit_ - spared),
                              poll_interval_ * poll_seconds / std::max(elapsed, poll_seconds / 2)};
  ranks_.min(votes);
  // A rank that is alone has no message to save.
  until_poll_ = poll_interval_ = ranks_.size() == 1 ? 1 : static_cast<int>(std::clamp(votes[3], 1.0, most_steps));
  since_poll_ = {};
  return {votes[0] < 0, votes[1] < 0, votes[2] < 0};
}

void RunCheckpoints::offer(double done, const StateDescription& state) {
  if (!in_loop_) in_loop_.emplace();
  if (part_ < parts_ && done * parts_ >= part_) {
    save(done, state);
    end_part();
  }
  offer_to_stop(done, state);
  if (done > saved_done_ && std::exchange(wants_saving_, false)) save_or_warn(done, state);
}

void RunCheckpoints::offer_to_stop(double done, const StateDescription& state) {
  if (--until_poll_ > 0) return;
  const Wishes wishes = poll();
  // At its end, a run had better write its results.
  if (done < 1 && (wishes.stop_for_signal || wishes.stop_for_time)) stop(done, state, wishes.stop_for_signal);
  wants_saving_ = wants_saving_ || wishes.save;
}

void RunCheckpoints::secure(const StateDescription& state) {
  constexpr double longest_loss = 60;
  if (saved_done_ < 1 && ranks_.max(since_saving_.seconds()) >= std::min(longest_loss, interval_)) {
    save_or_warn(1, state);
  }
}

void RunCheckpoints::save(double done, const StateDescription& state) {
  const Stopwatch writing;
  stored_.reset();
  const double seconds = earlier_seconds() + (in_loop_ ? in_loop_->seconds() : 0);
  write_checkpoint(path_, {time_step_, done, seconds, recipe()}, ranks_, [&](ArrayStore& store) {
    StateArchive archive(store, mesh_, ranks_);
    state(archive);
  });
  saved_done_ = done;
  saving_seconds_ = writing.seconds();
  since_saving_ = since_poll_ = {};
  tell("Saved", fmt::format("at {}, in {}, to {}", percent_text(done), duration_text(saving_seconds_), path_.string()));
}

// The run itself may well reach its end.
void RunCheckpoints::save_or_warn(double done, const StateDescription& state) {
  try {
    save(done, state);
  } catch (const Instability&) {
    throw;
  } catch (const JointFailure& failure) {
    since_saving_ = {};
    if (!ranks_.is_root()) return;
    const std::string warning = fmt::format("warning: {}; the run goes on without this checkpoint", failure.what());
    fmt::print(stderr, "{}\n", warning);
    log_->note(warning);
  }
}

void RunCheckpoints::stop(double done, const StateDescription& state, bool for_signal) {
  const bool gains = state && done > saved_done_;
  if (gains) save(done, state);
  tell("Stopped",
       fmt::format("{}; the same command goes on from {}", for_signal ? "by SIGTERM" : "at the wall-time limit",
                   saved_done_ > 0 ? percent_text(saved_done_) : "the start"));
  const bool has_gained = saved_done_ > (earlier_ ? earlier_->done : 0);
  throw Interruption(for_signal || has_gained ? Interruption::Cause::stop : Interruption::Cause::lack_of_time);
}

void RunCheckpoints::end_part() const {
  tell("Done", fmt::format("with run {} of {}; the results come with the last", part_, parts_));
  if (log_ != nullptr) log_->finish(process_seconds());
  throw Interruption(Interruption::Cause::end_of_part);
}

void RunCheckpoints::finish() const {
  if (!ranks_.is_root()) return;
  std::error_code there_was_none;
  remove(path_, there_was_none);
  remove(PendingFile::temporary_path_of(path_), there_was_none);
}

}  // namespace lehmann
