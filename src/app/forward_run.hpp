/// `lehmann run`, `solve` and `gradient`: an event's run with all that it prints and writes.
#pragma once

#include <future>
#include <list>
#include <memory>

#include "app/event_run.hpp"
#include "app/run_checkpoints.hpp"
#include "app/source_pass.hpp"
#include "formats/logs.hpp"
#include "formats/movie.hpp"

namespace lehmann {

/// All ranks make the same calls.
class ForwardRun {
 public:
  /// The event of a run directory, on a solver of its own. Does everything that can still be refused, and writes no
  /// file.
  ForwardRun(const Request& request, MeshSource source, const Communicator& ranks);
  /// Likewise, but on a solver that is there already. It and `run` have to outlive this. The root rank has the `input`.
  ForwardRun(Solver& solver, const RunDirectory& run, AdjointInput input, MeshSource source);

  /// Steps to the end of the record, from a checkpoint if there is one, and writes all output. Throws Interruption if
  /// it has to stop before that.
  void complete();

 private:
  void set_up();
  void check_folders() const;
  void start_logs();
  [[nodiscard]] std::future<void> start_mesh_output() const;
  void run_forward();
  void step_to_end();
  void archive_forward(StateArchive& archive);
  void write_seismograms() const;
  void finish_logs();

  // In the order in which they come to be: each may refer to those before it.
  AdjointInput adjoint_input_;  ///< On the root rank, until the pass takes it.
  std::unique_ptr<Solver> own_solver_;
  Solver& solver_;
  const RunDirectory& run_;
  const Communicator& ranks_ = solver_.ranks();
  MeshSource source_;
  double start_seconds_ = 0;  ///< By the solver's clock.
  RunRecord record_ = solver_.record();
  std::unique_ptr<RunCheckpoints> checkpoints_;
  std::list<Movie> movies_;
  std::unique_ptr<EventRun> event_;
  std::unique_ptr<SourcePass> source_pass_;  ///< If there is one, it takes the forward run's place.
  std::unique_ptr<SolverLog> log_;           ///< On the root rank.
  std::future<void> mesh_output_;
};

}  // namespace lehmann
