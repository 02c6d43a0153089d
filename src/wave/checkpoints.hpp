/// What a time loop has to do so that it can be stopped and resumed.
#pragma once

#include <functional>

namespace lehmann {

class StateArchive;

/// Passes to an archive all that a loop carries from one step to the next.
using StateDescription = std::function<void(StateArchive&)>;

/// Whoever keeps a run's checkpoints. This one keeps none. All ranks make the same calls.
class Checkpoints {
 public:
  virtual ~Checkpoints() = default;

  /// Loads the state, if there is a checkpoint to go on from.
  virtual void resume(const StateDescription& /*state*/) {}
  /// Follows each step, and hardly costs anything. It may save the state, which is the part `done` of the way through
  /// its loop, and it may throw on all ranks to end the run.
  virtual void offer(double /*done*/, const StateDescription& /*state*/) {}
  /// The same, where saving the state spoils the work under way: it is saved only to end the run. Steps
  /// that only repeat earlier work may have no `state`.
  virtual void offer_to_stop(double /*done*/, const StateDescription& /*state*/) {}

  static Checkpoints& none() {
    static Checkpoints keeps_none;
    return keeps_none;
  }
};

}  // namespace lehmann
