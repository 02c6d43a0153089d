/// A wavefield on a device, and its time step.
#pragma once

#include <functional>
#include <memory>

#include "runtime/halo.hpp"
#include "wave/element_sets.hpp"
#include "wave/stability_watch.hpp"

namespace lehmann {

class StateArchive;

/// The largest values anywhere on any rank: both are infinite if any value is not finite.
struct FieldSize {
  double displacement = 0, potential = 0;
};

/// The displacement of the solids and the potential of the fluids, stepped by the leapfrog scheme. Attenuation,
/// rotation and absorbing faces are all centred in time, so the scheme's only error of second order is a known shift
/// of frequency (wave/time_warp.hpp). All ranks have to make the same calls.
class Wavefield {
 public:
  /// Starts at rest. It keeps no reference to `problem`.
  Wavefield(Backend& backend, const Discretization& problem, const Communicator& ranks);

  /// Keeps the field, times `factor`, as a state without velocity or memory, and adds noise to the solids and fluids.
  void restart(double time_step, double factor = 0, double solid_noise = 0, double fluid_noise = 0);
  /// Whether the absorbing faces act, as they do at first, or are free.
  void set_absorbing(bool absorbing) { absorption_ = absorbing ? 1 : 0; }
  /// One step. `add_sources` adds this moment's forces to the buffer that it is given.
  void advance(const std::function<void(DeviceBuffer<Float4>&)>& add_sources = {});
  [[nodiscard]] FieldSize size();
  [[nodiscard]] StabilityWatch& watch() { return watch_; }
  /// An adjoint field's planet turns the other way.
  void set_reversed(bool reversed) { sense_ = reversed ? -1 : 1; }

  /// All that changes from step to step, on the host.
  using State = std::vector<LargeVector<Float4>>;
  [[nodiscard]] State save();
  void restore(const State& state);
  [[nodiscard]] std::size_t state_bytes();
  /// The same for any back end and number of ranks. To be loaded, it needs the time step and the sense that it had.
  void archive(StateArchive& archive);

  [[nodiscard]] const PointRuns& runs() const { return runs_; }
  [[nodiscard]] double rotation_rate() const { return sense_ * rotation_rate_; }
  [[nodiscard]] double time_step() const { return time_step_; }
  [[nodiscard]] HaloExchange& halo() { return halo_; }
  /// x, y and z at each point, or the potential in x; w holds 1 / mass.
  [[nodiscard]] DeviceBuffer<Float4>& displacement() { return displacement_; }

 private:
  /// Where the memory variables of some elements are.
  struct MemorySet {
    ElementForces* forces;
    std::size_t set, width;
    std::vector<int> elements;
  };

  std::unique_ptr<ElementForces> prepare(std::vector<ElementSet> sets);
  [[nodiscard]] std::vector<DeviceBuffer<Float4>*> state_buffers();
  void save_rates(StateArchive& archive) const;
  void load_rates(StateArchive& archive);

  Backend& backend_;
  Communicator ranks_;
  PointRuns runs_;
  AbsorptionBand band_;
  double rotation_rate_, time_step_ = 0;
  float absorption_ = 1, sense_ = 1;
  StepConstants constants_{};
  HaloExchange halo_;
  std::unique_ptr<ElementForces> boundary_, interior_;
  DeviceBuffer<Float4> displacement_, momentum_, increment_, largest_;
  DeviceBuffer<RimPoint> rim_;
  std::vector<MemorySet> memory_sets_;
  StabilityWatch watch_;
};

}  // namespace lehmann
