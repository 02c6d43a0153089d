/// SIMULATION_TYPE = 2: an adjoint run in place of the forward one, for the derivatives by the sources.
#pragma once

#include "adjoint/source_run.hpp"
#include "app/adjoint_input.hpp"
#include "formats/logs.hpp"

namespace lehmann {

/// All ranks make the same calls. What it is constructed with has to outlive it.
class SourcePass {
 public:
  /// The root rank has the whole `input`; the others read their own stations'. `forward` never advances.
  SourcePass(const RunDirectory& run, AdjointInput input, const Discretization& problem, Device& device,
             Wavefield& field, const Simulation& forward, const Communicator& ranks);

  [[nodiscard]] int steps() const { return adjoint_.steps(); }
  /// Runs the adjoint field and writes each source's files. Returns the loop's seconds. Only the root rank has a `log`.
  double complete(SolverLog* log, Checkpoints& checkpoints);

 private:
  const RunDirectory& run_;
  AdjointInput input_;
  Discretization problem_;
  SourceRun adjoint_;
};

}  // namespace lehmann
