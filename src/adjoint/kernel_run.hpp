/// A forward run and its adjoint, which give a misfit's sensitivity to the model.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "adjoint/sensitivity.hpp"
#include "adjoint/steady_state.hpp"
#include "wave/checkpoints.hpp"
#include "wave/simulation.hpp"

namespace lehmann {

struct KernelChoice {
  bool stiffness = false;  ///< All 21 constants too.
  bool hessian = false;
  bool boundaries = false;  ///< The relief of the discontinuities too.
  /// The bytes that this rank may spend on the forward field: on the device for its frames, and on the host for
  /// checkpoints, from which it rebuilds the frames that do not fit. The result does not depend on them.
  std::size_t device_budget = 0, host_budget = 0;
  std::optional<SteadyState> steady_state;
};

/// The steps between two frames of a forward field whose sources reach up to this many radians a step.
int frame_stride(double forward_bandwidth, double time_step, double shortest_period);

/// The device memory [bytes] that a KernelRun needs for so many elements' points and mesh points, beside the
/// wavefield and the frames. At least one frame, of 8 bytes a mesh point, has to fit as well.
double kernel_workspace_bytes(double element_points, double mesh_points, const KernelChoice& choice);

/// All ranks have to make the same calls. What it is constructed with has to outlive it.
class KernelRun {
 public:
  /// `forward` is a simulation on `field` that has not yet advanced.
  KernelRun(Backend& backend, Wavefield& field, Simulation& forward, const Discretization& problem,
            const Communicator& ranks, const KernelChoice& choice);
  ~KernelRun();

  /// In place of `forward.advance`: it also keeps the field. Once `forward.is_done()`, its seismograms can be read.
  void advance_forward(int steps);

  /// For a kernel of the caller's own. `take` is called whenever the adjoint field is at the step of a frame. A
  /// product of the field with a force, times `unit` and summed over the calls, is the time integral of that product.
  struct AdjointObserver {
    std::function<void(int step, double unit)> take;
    StateDescription sums;  ///< For a checkpoint.
  };
  void observe_adjoint(AdjointObserver observer);

  /// The steps of the adjoint run, with those that rebuild the forward field.
  [[nodiscard]] int adjoint_steps() const;
  /// Runs the adjoint field, once the forward run is done. A rank needs only the sources that lie in its elements,
  /// and ignores the others, as all do those outside the mesh. `progress` gets the steps done so far. Throws
  /// Instability.
  Sensitivity run_adjoint(std::span<const AdjointSource> sources, const std::function<void(int)>& progress = {},
                          Checkpoints& checkpoints = Checkpoints::none());

  /// A checkpoint of the adjoint run holds no frames, since computing them is about as fast as reading them. It has
  /// the finished forward run instead, and this many of that run's steps have to be repeated before it is loaded.
  static int steps_to_repeat(Checkpoints& checkpoints);

 private:
  class Work;
  std::unique_ptr<Work> work_;
};

}  // namespace lehmann
