/// What a step of a noise simulation adds to an event's run.
#pragma once

#include <memory>

#include "adjoint/noise_generation.hpp"
#include "adjoint/noise_source.hpp"
#include "app/adjoint_pass.hpp"
#include "app/solver.hpp"
#include "formats/noise_field_file.hpp"

namespace lehmann {

/// All ranks make the same calls. What it is constructed with has to outlive it.
class NoisePass {
 public:
  /// In steps 2 and 3, reads the generating field and the noise's distribution. Throws InputError.
  NoisePass(const Solver& solver, const RunDirectory& run);

  /// Of the generating field in step 1. Otherwise it is of the ensemble forward field, and has the time step that step
  /// 1 had. It may not outlive the pass.
  [[nodiscard]] std::unique_ptr<Simulation> simulate(double time_step, const Recording& recording);
  /// For a pass that makes kernels: adds that of the noise's strength.
  void add_kernel_to(AdjointPass& adjoint);
  /// Has to be called after each step.
  void observe();
  /// What the forward loop carries beside its field.
  void archive(StateArchive& state);
  /// Once the simulation is done: the generating field in step 1, and the files that repeat the input.
  void write() const;

 private:
  [[nodiscard]] std::size_t device_budget() const;

  const Solver& solver_;
  const RunDirectory& run_;
  const NoiseInput& input_;
  SurfaceShare share_;
  std::vector<NoisePoint> distribution_;
  std::unique_ptr<NoiseGeneration> generation_;  ///< In step 1.
  std::unique_ptr<NoiseSource> source_;          ///< In the others.
};

}  // namespace lehmann
