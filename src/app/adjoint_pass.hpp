/// What follows the forward field in a run for kernels or a misfit.
#pragma once

#include <memory>

#include "adjoint/kernel_run.hpp"
#include "app/adjoint_input.hpp"
#include "app/run_record.hpp"
#include "formats/kernel_files.hpp"
#include "formats/logs.hpp"

namespace lehmann {

/// All ranks make the same calls. What it is constructed with has to outlive it.
class AdjointPass {
 public:
  /// The root rank has the whole `input`; the others read their own stations'. `forward` has not yet advanced.
  AdjointPass(const RunDirectory& run, AdjointInput input, const Discretization& problem, Simulation& forward,
              const Communicator& ranks);

  /// For a run that makes kernels, before the forward field advances.
  void keep_forward_field(Backend& backend, Wavefield& field, const KernelChoice& choice);
  /// After that, for one more kernel: `observer` sums it during the adjoint run, and `file` is written with the others.
  void add_kernel(KernelRun::AdjointObserver observer, std::function<KernelFile()> file);
  void advance_forward(int steps);

  /// Once the forward run is done: measures the misfit and writes its table, runs the adjoint field and writes the
  /// kernels, as far as the Par_file asks. Only the root rank has a `log`.
  void complete(SolverLog* log, RunRecord& record, Checkpoints& checkpoints);

  // The steps of `complete`, for a caller that wants no files.
  /// Compares the seismograms with the observations, which makes the adjoint sources. The root rank gets all windows.
  std::vector<MeasuredWindow> measure();
  void add_source(AdjointSource source) { input_.sources.push_back(std::move(source)); }
  [[nodiscard]] int adjoint_steps() const { return kernels_->adjoint_steps(); }
  /// Runs the adjoint field. `progress` gets the steps done so far.
  Sensitivity sensitivity(const std::function<void(int)>& progress) {
    return kernels_->run_adjoint(input_.sources, progress);
  }

 private:
  Sensitivity run_adjoint(SolverLog* log, KernelRecord& record, Checkpoints& checkpoints);

  const RunDirectory& run_;
  AdjointInput input_;
  Discretization problem_;
  Simulation& forward_;
  const Communicator& ranks_;
  KernelChoice choice_;
  std::unique_ptr<KernelRun> kernels_;
  std::function<KernelFile()> added_file_;
};

/// The stations whose seismograms this rank records, in the order of `receivers().own`.
std::vector<int> own_stations(const Simulation& simulation);

}  // namespace lehmann
