/// `lehmann run`, `solve` and `gradient`: from a run directory to its seismograms, and on to the adjoint pass.
#pragma once

#include <future>
#include <list>
#include <memory>

#include "app/adjoint_pass.hpp"
#include "app/meshing.hpp"
#include "app/needs.hpp"
#include "app/pending_device.hpp"
#include "app/run_record.hpp"
#include "app/source_pass.hpp"
#include "base/stopwatch.hpp"
#include "formats/logs.hpp"
#include "formats/movie.hpp"
#include "wave/simulation.hpp"

namespace lehmann {

/// All ranks make the same calls.
class ForwardRun {
 public:
  /// Does everything that can still be refused, and writes no file.
  ForwardRun(const Request& request, MeshSource source, const Communicator& ranks);

  /// Steps to the end of the record, and writes all output.
  void complete();

 private:
  void read(const Request& request);
  void read_on_root();
  void set_up_solver();
  void set_up_adjoint();
  void set_up_source_pass();
  [[nodiscard]] Discretization discretization() const {
    return {run_->model.earth, part_->mesh, part_->model, run_->physics};
  }
  void start_logs();
  [[nodiscard]] std::future<void> start_mesh_output() const;
  void run_forward();
  void step_to_end();
  void write_seismograms() const;
  void finish_logs();

  Stopwatch watch_;
  MeshSource source_;
  Communicator ranks_;
  Needs needs_;
  RunRecord record_;
  // In the order in which they come to be: each may refer to those before it.
  std::unique_ptr<PendingDevice> device_;
  std::unique_ptr<RunDirectory> run_;
  AdjointInput adjoint_input_;  ///< On the root rank, until the pass takes it.
  std::unique_ptr<MeshPart> part_;
  std::shared_ptr<Backend> backend_;
  std::unique_ptr<Wavefield> field_;
  std::unique_ptr<Simulation> simulation_;
  std::unique_ptr<AdjointPass> adjoint_;     ///< Null in a plain forward run.
  std::unique_ptr<SourcePass> source_pass_;  ///< If there is one, it takes the forward run's place.
  std::list<Movie> movies_;
  std::unique_ptr<SolverLog> log_;  ///< On the root rank.
  std::future<void> mesh_output_;
};

}  // namespace lehmann
