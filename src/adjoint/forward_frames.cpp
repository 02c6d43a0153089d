#include "adjoint/forward_frames.hpp"

#include <algorithm>
#include <cmath>

namespace lehmann {
namespace {

int base_step_of(const Simulation& forward, const ForwardFrames::Plan& plan, double time_step) {
  const double skipped = plan.window ? plan.window->begin() - forward.warp().time(forward.first_step()) : 0;
  return forward.first_step() + plan.stride * std::max(0, static_cast<int>(skipped / time_step) / plan.stride - 1);
}

}  // namespace

ForwardFrames::ForwardFrames(Device& device, Wavefield& field, Simulation& forward, Acceleration& scratch,
                             const Communicator& ranks, const Plan& plan)
    : device_(device),
      field_(field),
      forward_(forward),
      scratch_(scratch),
      plan_(plan),
      base_step_(base_step_of(forward, plan, field.time_step())),
      count_(std::max(0, (forward.warp().last_step() - base_step_) / plan.stride - 1)),
      weighted_(device, plan.window ? field.runs().end : 0, "forward field") {
  const auto fitting = [&](std::size_t budget, std::size_t bytes) {
    return static_cast<int>(ranks.min(std::min<double>(count_ + 1, static_cast<double>(budget) / (bytes + 1.0))));
  };
  const std::size_t points = field.runs().end;
  capacity_ = std::clamp(fitting(plan.device_budget, points * ForwardFrame::bytes_for_point(plan.with_acceleration)), 1,
                         std::max(count_, 1));
  for (int i = 0; i < capacity_; ++i) {
    frames_.push_back(
        {{device, points, "forward field"}, {device, plan.with_acceleration ? points : 0, "forward field"}});
  }

  // The first segment may start from rest, and the last is never replayed. The adjoint field needs room for one state.
  const int wanted = count_ > 0 ? segment_of(0) - (base_step_ == forward.first_step() ? 1 : 0) : 0;
  const int kept = std::min(wanted, fitting(plan.host_budget, field.state_bytes()) - 1);
  for (int i = 1; i <= kept; ++i) checkpoints_[first_step(i * (wanted + 1) / (kept + 1))];
}

int ForwardFrames::replay_start(int segment) const {
  const auto after = checkpoints_.upper_bound(first_step(segment));
  return after == checkpoints_.begin() ? forward_.first_step() : std::prev(after)->first;
}

int ForwardFrames::replayed_steps() const {
  int steps = 0;
  for (int segment = 1; count_ > 0 && segment <= segment_of(0); ++segment) {
    steps += last_step(segment) + 1 - replay_start(segment);
  }
  return steps;
}

void ForwardFrames::take_step(int step) {
  if (const auto checkpoint = checkpoints_.find(step); checkpoint != checkpoints_.end()) {
    checkpoint->second = field_.save();
  }
  step_and_keep(step);
}

void ForwardFrames::step_and_keep(int step) {
  const int index = (step + scratch_.reach() - base_step_) / plan_.stride - 1;
  if (index >= 0 && index < count_ && segment_of(index) == held_segment_) {
    keep(index, step - step_of(index));
  }
  field_.advance([&](DeviceBuffer<Float4>& momentum) { forward_.source_term().add(step, momentum); });
}

void ForwardFrames::keep(int index, int offset) {
  ForwardFrame& frame = frames_[index - first_frame(held_segment_)];
  const auto pack = [&](bool fluid, const DeviceBuffer<Float4>& values, DeviceBuffer<std::uint64_t>& packed) {
    for (const auto [first, count] : field_.runs().of_medium(fluid)) {
      if (plan_.window) {
        const auto weight = static_cast<float>(plan_.window->weight(forward_.warp().time(step_of(index))));
        device_.launch(kernels::adjoint, "add_to_difference", count, first, 0, weight, 0.0F, values, weighted_);
      }
      device_.launch(kernels::adjoint, "pack_points", count, first, plan_.window ? weighted_ : values, packed);
    }
  };
  scratch_.take(offset, plan_.with_acceleration);
  if (offset == 0) pack(false, field_.displacement(), frame.field);
  if (offset != scratch_.reach()) return;
  // A static pressure makes the potential itself grow as t², which would swamp its gradient.
  pack(true, scratch_.values(), frame.field);
  if (plan_.with_acceleration) pack(false, scratch_.values(), frame.acceleration);
}

const ForwardFrame& ForwardFrames::frame(int index, const std::function<void()>& replayed) {
  if (segment_of(index) != held_segment_) {
    held_segment_ = segment_of(index);
    interrupted_ = field_.save();
    const int start = replay_start(held_segment_);
    start == forward_.first_step() ? field_.restart(field_.time_step()) : field_.restore(checkpoints_.at(start));
    field_.set_reversed(false);
    for (int step = start; step <= last_step(held_segment_); ++step) {
      step_and_keep(step);
      replayed();
    }
    end_replay();
  }
  return frames_[index - first_frame(held_segment_)];
}

void ForwardFrames::end_replay() {
  field_.set_reversed(true);
  field_.restore(std::exchange(interrupted_, {}));
}

}  // namespace lehmann
