#include "app/events.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "app/failures.hpp"
#include "app/forward_run.hpp"
#include "app/signals.hpp"
#include "formats/mesh_file.hpp"

namespace lehmann {
namespace {

/// While it lives, nothing reaches the standard output, where the lines of several groups would mingle.
class QuietOutput {
 public:
  QuietOutput() : kept_(::dup(STDOUT_FILENO)) {
    const int nowhere = ::open("/dev/null", O_WRONLY | O_CLOEXEC);
    switch_to(nowhere);
  }
  QuietOutput(const QuietOutput&) = delete;
  QuietOutput& operator=(const QuietOutput&) = delete;
  ~QuietOutput() { switch_to(kept_); }

 private:
  static void switch_to(int descriptor) {
    std::fflush(stdout);
    ::dup2(descriptor, STDOUT_FILENO);
    ::close(descriptor);
  }

  int kept_;
};

/// A group of ranks, with the mesh that it builds for its first event.
class EventGroup {
 public:
  EventGroup(const Request& request, const EventJob& job, MeshSource source, const Communicator& ranks)
      : request_(request), job_(job), source_(source), ranks_(ranks) {}

  /// Returns the event's exit status.
  int run(std::size_t event) {
    const std::filesystem::path& folder = job_.list.folder(event);
    if (!solver_ && halt_ == 0) halt_ = exit_status_of(ranks_, folder, [&] { build(event); });
    if (halt_ == 0 && ranks_.max(has_stop_signal() ? 1 : 0) > 0) halt_ = exit_interrupted;
    if (halt_ != 0) return halt_;

    if (job_.groups == 1) announce(fmt::format("{}, {} of {}", folder.string(), event + 1, job_.list.size()));
    bool was_done = false;
    const int status = exit_status_of(ranks_, folder, [&] { was_done = !complete(event); });
    if (was_done) announce(fmt::format("{} was done before, from the same input", folder.string()));
    if (!was_done && job_.groups > 1) announce(fmt::format("{} {}", folder.string(), outcome_text(status)));
    if (status == exit_interrupted) halt_ = status;
    return status;
  }

  static std::string_view outcome_text(int status) {
    return status == EXIT_SUCCESS       ? "is done"
           : status == exit_bad_input   ? "has bad input"
           : status == exit_interrupted ? "is left for the next job"
                                        : "has failed";
  }

 private:
  void announce(const std::string& text) const {
    if (!ranks_.is_root()) return;
    fmt::print("Event    {}\n", text);
    std::fflush(stdout);
  }

  void build(std::size_t event) {
    AcceptedInput input(planet_request(request_, job_.list, event), ranks_, [&](RunDirectory& run) {
      if (source_ == MeshSource::file) check_mesh_file(run);
    });
    solver_ = std::make_unique<Solver>(std::move(input), source_, ranks_);
  }

  /// False if there was nothing to do.
  bool complete(std::size_t event) {
    std::optional<RunDirectory> run;
    AdjointInput input;
    FileRecipe recipe;
    together(ranks_, [&] {
      run.emplace(solver_->read_event(event_request(request_, job_.list, event)));
      if (!ranks_.is_root()) return;
      input = read_whole_adjoint_input(*run);
      recipe = result_recipe(*run);
      recipe.merge(adjoint_recipe(input));
    });
    if (ranks_.max(ranks_.is_root() && is_marked_done(run->path, recipe) ? 1 : 0) > 0) return false;

    std::optional<QuietOutput> quiet;
    if (job_.groups > 1) quiet.emplace();
    for (const std::string& warning : run->warnings) {
      if (ranks_.is_root()) fmt::print(stderr, "{}\n", warning);
    }
    try {
      ForwardRun(*solver_, *run, std::move(input), source_).complete();
    } catch (const Interruption& interruption) {
      const bool is_in_vain = interruption.cause() == Interruption::Cause::lack_of_time;
      throw is_in_vain && has_finished_any_ ? Interruption(Interruption::Cause::stop) : interruption;
    }
    if (ranks_.is_root()) mark_done(run->path, recipe);
    return has_finished_any_ = true;
  }

  const Request& request_;
  const EventJob& job_;
  MeshSource source_;
  Communicator ranks_;
  std::unique_ptr<Solver> solver_;
  int halt_ = 0;  ///< If it is not 0, the status of all events that are left.
  bool has_finished_any_ = false;
};

/// Returns the job's exit status: an interruption comes first, since the same command would get further.
int sum_up(const EventList& list, const std::vector<double>& statuses, bool prints) {
  constexpr std::size_t most_named = 20;
  const auto count = [&](int status) { return std::ranges::count(statuses, status); };
  if (prints) fmt::print("Events   {} of {} are done\n", count(EXIT_SUCCESS), list.size());
  for (std::size_t event = 0, named = 0; prints && event < list.size() && named < most_named; ++event) {
    if (statuses[event] == EXIT_SUCCESS) continue;
    fmt::print("         {} {}\n", list.folder(event).string(),
               EventGroup::outcome_text(static_cast<int>(statuses[event])));
    ++named;
  }
  for (const int status : {exit_interrupted, exit_failure, exit_bad_input}) {
    if (count(status) > 0) return status;
  }
  return EXIT_SUCCESS;
}

}  // namespace

EventJob plan_events(const Request& request, const std::vector<std::string>& listed) {
  Diagnostics diagnostics;
  const Parameters parameters = read_parameters(request.directory, request.overrides, diagnostics);
  const int groups = parameters.integer("NUMBER_OF_SIMULTANEOUS_RUNS");
  // A plain run lists these errors with those of its other files.
  if (groups > 1 || !listed.empty() || !exists(request.directory / "DATA/Par_file")) diagnostics.throw_errors();
  return {EventList(request.directory, parameters, listed), groups, !listed.empty()};
}

Request planet_request(Request request, const EventList& list, std::size_t event) {
  request.given.shared_directory = std::exchange(request.directory, list.folder(event));
  request.given.has_event = false;
  return request;
}

Request event_request(Request request, const EventList& list, std::size_t event) {
  request.directory = list.folder(event);
  request.given = list.input(event);
  for (std::string& setting : list.overrides(event)) request.overrides.push_back(std::move(setting));
  return request;
}

int run_events(const Request& request, const EventJob& job, MeshSource source, const Communicator& world) {
  EventJob shared = job;
  shared.groups = static_cast<int>(std::min<std::size_t>(std::min(job.groups, world.size()), job.list.size()));
  const auto own = static_cast<int>(std::int64_t{world.rank()} * shared.groups / world.size());
  const Communicator ranks = world.split(own);
  std::vector<double> statuses(job.list.size());
  EventGroup group(request, shared, source, ranks);
  for (std::size_t event = own; event < statuses.size(); event += shared.groups) {
    const int status = group.run(event);
    if (ranks.is_root()) statuses[event] = status;
  }
  world.sum(statuses);
  const int status = sum_up(job.list, statuses, world.is_root());
  if (status != EXIT_SUCCESS || job.is_catalogue || !world.is_root()) return status;
  for (std::size_t event = 0; event < statuses.size(); ++event) remove_done_mark(job.list.folder(event));
  return status;
}

}  // namespace lehmann
