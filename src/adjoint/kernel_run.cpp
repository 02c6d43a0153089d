#include "adjoint/kernel_run.hpp"

#include <algorithm>
#include <cmath>

#include "adjoint/adjoint_field.hpp"
#include "adjoint/chain_rule.hpp"
#include "adjoint/products.hpp"
#include "wave/state_archive.hpp"

namespace lehmann {
namespace {

constexpr const char* repeated_steps_name = "forward steps to repeat";

/// The steps between two updates of the attenuation's filter, and the updates between two frames.
struct Sampling {
  int steps, updates;
};

/// A sum over samples gives the integral of a product exactly if their rate exceeds the two highest frequencies
/// together. The filter needs ten samples in the shortest period.
Sampling sampling_for(double forward_bandwidth, double time_step, double shortest_period) {
  const double cycle = 2 * pi * time_step / shortest_period;  // in radians a step
  const double adjoint = std::lerp(TimeWarp::adjoint_pass, TimeWarp::adjoint_stop, 0.75) * cycle;
  const double stride = 2 * pi / (adjoint + forward_bandwidth);
  const int steps = static_cast<int>(stride / std::ceil(stride * time_step / (shortest_period / 10)));
  return {steps, static_cast<int>(stride / steps)};
}

Sampling choose_sampling(Simulation& forward, double time_step, double shortest_period, const Communicator& ranks) {
  const double highest = TimeWarp::source_stop * (2 * pi * time_step / shortest_period);
  return sampling_for(ranks.max(forward.source_term().bandwidth(highest)), time_step, shortest_period);
}

std::optional<SteadyWindow> steady_window(const KernelChoice& choice, const TimeWarp& warp, double time_step,
                                          double shortest_period, int stride) {
  if (!choice.steady_state) return std::nullopt;
  return SteadyWindow(*choice.steady_state, time_step, shortest_period, warp.time(warp.last_step() - 2 * stride));
}

/// In a steady state the adjoint field starts after the forward one has ended.
TimeWarp adjoint_warp(const KernelChoice& choice, const TimeWarp& forward, double time_step, double shortest_period) {
  if (!choice.steady_state) return forward;
  TimeGrid record = choice.steady_state->record;
  record.start += choice.steady_state->delay();
  const TimeWarp later(time_step, shortest_period, forward.time(0), record);
  return later.last_step() > forward.last_step() ? later : forward;
}

}  // namespace

int frame_stride(double forward_bandwidth, double time_step, double shortest_period) {
  const Sampling sampling = sampling_for(forward_bandwidth, time_step, shortest_period);
  return sampling.steps * sampling.updates;
}

double kernel_workspace_bytes(double element_points, double mesh_points, const KernelChoice& choice) {
  const double sums =
      (choice.stiffness ? general_kinds : love_kinds) + (choice.hessian ? 3 : 0) + (choice.boundaries ? 4 : 0);
  const double geometry = 1 + 4 * SHAPE_RECORDS / 100.0;
  return sizeof(float) * (element_points * (sums + geometry) +
                          mesh_points * (4 * (SOLIDS + (choice.steady_state ? 4 : 3)) + (choice.hessian ? 2 : 1)));
}

class KernelRun::Work {
 public:
  Work(Backend& backend, Wavefield& field, Simulation& forward, const Discretization& problem,
       const Communicator& ranks, const KernelChoice& choice)
      : backend_(backend),
        field_(field),
        forward_(forward),
        problem_(problem),
        ranks_(ranks),
        steady_state_(choice.steady_state),
        adjoint_warp_(adjoint_warp(choice, forward.warp(), field.time_step(), problem.physics.shortest_period)),
        sampling_(choose_sampling(forward, field.time_step(), problem.physics.shortest_period, ranks)),
        acceleration_(backend, field, sampling_.steps * sampling_.updates),
        products_(backend, problem, ranks, choice.stiffness, choice.hessian, choice.boundaries),
        frames_(backend, field, forward, acceleration_, ranks,
                {sampling_.steps * sampling_.updates, choice.hessian, choice.device_budget, choice.host_budget,
                 steady_window(choice, forward.warp(), field.time_step(), problem.physics.shortest_period,
                               sampling_.steps * sampling_.updates)}) {}

  void observe_adjoint(AdjointObserver observer) { observer_ = std::move(observer); }

  void advance_forward(int steps) {
    forward_.advance(steps, [&](int step) { frames_.take_step(step); });
  }

  [[nodiscard]] int adjoint_steps() const {
    return frames_.count() == 0
               ? 0
               : last_step() + 1 - frames_.step_of(0) + acceleration_.reach() + frames_.replayed_steps();
  }

  /// The adjoint field's step n is minus the forward one's, so the two fields of a product are at the same time.
  Sensitivity run_adjoint(std::span<const AdjointSource> sources, const std::function<void(int)>& progress,
                          Checkpoints& checkpoints) {
    forward_.check_stability();
    std::vector<AdjointSource> delayed;
    if (steady_state_) sources = delayed = steady_state_->delayed(sources, problem_.physics.shortest_period);
    AdjointField adjoint(backend_, field_, problem_, ranks_, adjoint_warp_, forward_.first_step(), sources);
    const double time_step = field_.time_step();
    const double unit = adjoint.scale() * forward_.field_unit() * sampling_.steps * sampling_.updates * time_step;
    products_.clear();
    Position at{last_step(), frames_.count() - 1};
    const StateDescription state = [&](StateArchive& archive) { archive_adjoint(archive, at); };
    const StateDescription state_before_replay = [&](StateArchive& archive) { frames_.end_replay(), state(archive); };
    checkpoints.resume(state);
    const int steps = adjoint_steps();
    int done = static_cast<int>(part_done(at) * steps);
    const auto count_step = [&] {
      if (++done % check_interval == 0) checked_size(field_, forward_.warp().time(at.step));
      if (progress) progress(std::min(done, steps));
    };
    const auto count_replayed = [&] { count_step(), checkpoints.offer_to_stop(part_done(at), state_before_replay); };
    for (auto& [step, index] = at; index >= 0; --step) {
      const int offset = frames_.step_of(index) - step;
      // Up to here `acceleration_` carries nothing. A replay uses it too, so that has to come first.
      if (offset <= -acceleration_.reach()) checkpoints.offer(part_done(at), state);
      const ForwardFrame* frame = offset >= -acceleration_.reach() ? &frames_.frame(index, count_replayed) : nullptr;
      if ((step - forward_.first_step()) % sampling_.steps == 0) {
        products_.filter(field_.displacement(), sampling_.steps * time_step, offset == 0);
      }
      if (frame != nullptr) {
        acceleration_.take(offset, true);
        products_.add_absorption(field_.displacement(), acceleration_.weight_in_rate(offset), *frame);
        if (offset == 0) products_.add_strains(field_.displacement(), *frame);
        if (offset == 0 && observer_) observer_->take(step, unit);
        if (offset == acceleration_.reach()) products_.add_inertia(acceleration_.values(), *frame), --index;
      }
      adjoint.retreat(step);
      count_step();
    }
    checked_size(field_, forward_.warp().time(forward_.first_step()));
    if (progress) progress(steps);
    return products_.sensitivity(unit, unit * newton / metre);
  }

 private:
  static constexpr int check_interval = 200;

  /// The adjoint field's step, and the frame that it meets next.
  struct Position {
    int step, frame;
  };

  [[nodiscard]] int last_step() const { return adjoint_warp_.last_step(); }
  [[nodiscard]] double part_done(Position at) const {
    return static_cast<double>(last_step() - at.step) /
           std::max(1, last_step() + 1 - frames_.step_of(0) + acceleration_.reach());
  }

  void archive_adjoint(StateArchive& archive, Position& at) {
    if (!archive.is_loading()) {
      checked_size(field_, forward_.warp().time(at.step));
      int repeated = frames_.step_of(at.frame) + acceleration_.reach() + 1 - forward_.first_step();
      archive.number(repeated_steps_name, repeated);
      forward_.archive(archive);
    }
    archive.number("adjoint step", at.step);
    archive.number("next frame", at.frame);
    field_.archive(archive);
    products_.archive(archive);
    if (observer_) observer_->sums(archive);
  }

  Backend& backend_;
  Wavefield& field_;
  Simulation& forward_;
  const Discretization& problem_;
  Communicator ranks_;
  std::optional<SteadyState> steady_state_;
  TimeWarp adjoint_warp_;
  std::optional<AdjointObserver> observer_;
  Sampling sampling_;
  Acceleration acceleration_;
  Products products_;
  ForwardFrames frames_;
};

KernelRun::KernelRun(Backend& backend, Wavefield& field, Simulation& forward, const Discretization& problem,
                     const Communicator& ranks, const KernelChoice& choice)
    : work_(std::make_unique<Work>(backend, field, forward, problem, ranks, choice)) {}
KernelRun::~KernelRun() = default;

void KernelRun::advance_forward(int steps) { work_->advance_forward(steps); }
void KernelRun::observe_adjoint(AdjointObserver observer) { work_->observe_adjoint(std::move(observer)); }
int KernelRun::adjoint_steps() const { return work_->adjoint_steps(); }

Sensitivity KernelRun::run_adjoint(std::span<const AdjointSource> sources, const std::function<void(int)>& progress,
                                   Checkpoints& checkpoints) {
  return work_->run_adjoint(sources, progress, checkpoints);
}

int KernelRun::steps_to_repeat(Checkpoints& checkpoints) {
  int steps = 0;
  checkpoints.resume([&](StateArchive& archive) { archive.number(repeated_steps_name, steps); });
  return steps;
}

}  // namespace lehmann
