/// When a run writes its checkpoint, when it stops, and what it goes on from.
#pragma once

#include <memory>
#include <optional>

#include "app/adjoint_input.hpp"
#include "base/stopwatch.hpp"
#include "formats/checkpoint_file.hpp"
#include "formats/logs.hpp"
#include "wave/checkpoints.hpp"

namespace lehmann {

/// Of the adjoint sources or the observations, for a recipe. Empty if there are none.
FileRecipe adjoint_recipe(const AdjointInput& input);

/// All ranks make the same calls. `offer` throws Interruption to stop the run.
class RunCheckpoints final : public Checkpoints {
 public:
  /// Writes nothing. Throws InputError if there is a checkpoint that is damaged or stale, or none although
  /// NUMBER_OF_THIS_RUN needs one. The root rank has the `adjoint` recipe. `run` and `mesh` have to outlive it.
  RunCheckpoints(const RunDirectory& run, FileRecipe adjoint, const Mesh& mesh, const Communicator& ranks);

  [[nodiscard]] bool is_resuming() const { return earlier_.has_value(); }
  /// Those of the checkpoint that the run goes on from.
  [[nodiscard]] std::optional<double> time_step() const;
  [[nodiscard]] double earlier_seconds() const { return earlier_ ? earlier_->seconds : 0; }
  /// Throws Interruption if the checkpoint lies past the end of this one of NUMBER_OF_RUNS.
  void skip_finished_part() const;

  /// Comes before any loop. Only the root rank has a `log`.
  void start(double time_step, const SolverLog* log);
  void resume(const StateDescription& state) override;
  void offer(double done, const StateDescription& state) override;
  void offer_to_stop(double done, const StateDescription& state) override;
  /// Saves the state at a loop's end, if that took long, so that it survives a failure to write the results.
  void secure(const StateDescription& state);
  /// Removes the checkpoint, once all results are in place.
  void finish() const;

 private:
  /// What any rank wants.
  struct Wishes {
    bool save, stop_for_signal, stop_for_time;
  };

  void open_stored();
  const FileRecipe& recipe();
  Wishes poll();
  void save(double done, const StateDescription& state);
  void save_or_warn(double done, const StateDescription& state);
  [[noreturn]] void stop(double done, const StateDescription& state, bool for_signal);
  [[noreturn]] void end_part() const;
  void tell(const std::string& label, const std::string& text) const;

  const RunDirectory& run_;
  const Mesh& mesh_;
  Communicator ranks_;
  std::filesystem::path path_;
  int parts_, part_;
  double interval_, time_limit_;  ///< [s]; infinite if there is none.
  FileRecipe adjoint_, recipe_;
  std::unique_ptr<StoredCheckpoint> stored_;  ///< Closed before the next is written, which frees its space.
  std::optional<CheckpointHead> earlier_;
  const SolverLog* log_ = nullptr;
  double time_step_ = 0, saved_done_ = 0, saving_seconds_ = 0;
  std::optional<Stopwatch> in_loop_;
  Stopwatch since_saving_, since_poll_;
  int poll_interval_ = 1, until_poll_ = 1;  ///< In steps.
  bool wants_saving_ = false;
};

}  // namespace lehmann
