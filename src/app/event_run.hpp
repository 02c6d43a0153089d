/// One event on a solver's mesh, from its sources to the end of its record.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "app/adjoint_pass.hpp"
#include "app/noise_pass.hpp"
#include "app/solver.hpp"

namespace lehmann {

/// All ranks make the same calls. It writes no file and prints nothing. A solver has one event at a time, and both it
/// and `run` have to outlive that.
class EventRun {
 public:
  /// Told of the field before the first step and after each. Steps are only queued: asking the simulation or the field
  /// for values waits for the device. To stop the run, it throws on all ranks at the same step.
  using Observer = std::function<void(Simulation&)>;

  /// Puts the field at rest. Throws InputError if a source is outside the mesh. A `time_step`, such as a checkpoint's,
  /// replaces the one that the solver and TIME_STEP_FACTOR give.
  EventRun(Solver& solver, const RunDirectory& run, std::optional<double> time_step = {});

  /// For a misfit or kernels, before the first step. Throws InputError if the forward field cannot be kept.
  void prepare_adjoint(AdjointInput input);
  void step_to_end(const Observer& observer);

  [[nodiscard]] Simulation& simulation() const { return *simulation_; }
  /// Null until it is prepared.
  [[nodiscard]] AdjointPass* adjoint() const { return adjoint_.get(); }
  /// Null but in a noise simulation.
  [[nodiscard]] NoisePass* noise() const { return noise_.get(); }

 private:
  Solver& solver_;
  const RunDirectory& run_;
  std::unique_ptr<NoisePass> noise_;
  std::unique_ptr<Simulation> simulation_;
  std::unique_ptr<AdjointPass> adjoint_;
};

}  // namespace lehmann
