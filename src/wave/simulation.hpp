/// One forward run: from sources to seismograms.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "wave/recorder.hpp"
#include "wave/source_term.hpp"
#include "wave/time_warp.hpp"
#include "wave/wavefield.hpp"

namespace lehmann {

/// Waits for the device, and returns the largest displacement in the field's own units. Throws Instability.
double checked_size(Wavefield& field, double time);

struct Recording {
  std::span<const Receiver> receivers;
  TimeGrid grid;
  bool strain = false;
};

/// All ranks have to make the same calls, but for `seismogram`.
class Simulation {
 public:
  /// Runs `field` from rest with `time_step`; the field and its device have to outlive the simulation. Throws
  /// InputError if a source is outside the mesh's solid. Such a receiver is only left out. `spread`, which has to
  /// outlive it too, takes the place of `sources`.
  Simulation(Device& device, Wavefield& field, const Discretization& problem, const Communicator& ranks,
             double time_step, std::span<const Source> sources, const Recording& recording,
             SpreadSource* spread = nullptr);

  [[nodiscard]] const Placement& sources() const { return sources_; }
  [[nodiscard]] const Placement& receivers() const { return receivers_; }

  [[nodiscard]] int steps() const { return end_step_ - first_step_; }
  [[nodiscard]] int steps_done() const { return step_ - first_step_; }
  [[nodiscard]] bool is_done() const { return step_ == end_step_; }
  /// The time [s] of the field as it stands.
  [[nodiscard]] double time() const { return warp_.time(step_); }
  /// The displacement [m] that a unit of the field stands for.
  [[nodiscard]] double field_unit() const { return scale_ / metre; }

  /// Queues so many steps, or those that are left. `take_step`, if given, has to advance the field from the step
  /// that it is told, with the forces of `source_term`.
  void advance(int steps, const std::function<void(int)>& take_step = {});
  [[nodiscard]] SourceTerm& source_term() { return source_term_; }
  [[nodiscard]] const TimeWarp& warp() const { return warp_; }
  [[nodiscard]] int first_step() const { return first_step_; }
  /// Waits for the device, and returns the largest displacement [m] anywhere. Throws Instability.
  double check_stability() { return checked_size(field_, time()) * field_unit(); }

  /// The step, the records so far, and the field unless the run is done.
  void archive(StateArchive& archive);

  /// Of the receiver at this place in `receivers().own`, once the run is done. It may be called from many threads.
  [[nodiscard]] Seismogram seismogram(std::size_t receiver) const;

 private:
  Wavefield& field_;
  Placement sources_, receivers_;
  bool strain_;
  double scale_;
  TimeWarp warp_;
  SourceTerm source_term_;
  int first_step_, samples_, end_step_, step_;
  Recorder recorder_;
  TimeWarp::Unwarp unwarp_;
};

/// The longest step that is stable and that the time warp can undo. It leaves the field to be restarted.
double choose_time_step(Wavefield& field, const Discretization& problem);

/// Where a mesh needs its rim for this physics.
inline RimChoice rim_for(const Physics& physics) { return {.surface = physics.oceans, .cuts = physics.absorbing}; }

}  // namespace lehmann
