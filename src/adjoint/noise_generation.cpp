#include "adjoint/noise_generation.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"

namespace lehmann {

NoiseGeneration::NoiseGeneration(Device& device, Wavefield& field, const Simulation& forward,
                                 const Discretization& problem, const Plan& plan)
    : device_(device), field_(field), forward_(forward), points_(device, surface_point_numbers(problem.mesh), "noise") {
  field_.set_reversed(true);
  const double step = field.time_step();
  const int stride =
      std::max(1, static_cast<int>(noise_frame_interval(plan.bandwidth, problem.physics.shortest_period) / step));
  // The field starts at rest. Each frame stands for the time from half a stride before it to half a stride after.
  const int first = forward.first_step() + 1;
  const double strides = (plan.duration - forward.warp().time(first)) / (stride * step) + 0.5;
  const int count = std::clamp(static_cast<int>(std::ceil(strides)), 1, (forward.steps() - 1) / stride + 1);
  last_share_ = std::clamp(strides - (count - 1), 0.0, 1.0);
  result_.sampling = {forward.warp().time(0), step, forward.field_unit(), first, stride, count};
  result_.frames.resize(problem.mesh.surface.size() * count);
  rows_ =
      static_cast<int>(std::clamp<std::size_t>(plan.device_budget / (points_.size() * sizeof(Float4) + 1), 1, count));
  block_ = {device, rows_ * points_.size(), "generating field"};
}

void NoiseGeneration::observe() {
  const FrameSampling& sampling = result_.sampling;
  const std::int64_t steps = forward_.first_step() + forward_.steps_done() - sampling.first_step;
  if (steps < 0 || steps % sampling.stride != 0 || taken_ == sampling.count) return;
  device_.launch(kernels::noise, "keep_surface", static_cast<int>(points_.size()), taken_ - fetched_, points_,
                 field_.displacement(), block_);
  if (++taken_ - fetched_ == rows_ || taken_ == sampling.count) fetch_frames();
}

void NoiseGeneration::archive(StateArchive& state, const SurfaceShare& share) {
  fetch_frames();
  state.number("generating frames taken", taken_);
  fetched_ = taken_;
  share.archive<FaceFrame>(state, "generating frames", taken_,
                           [&](std::size_t face) { return &result_.frames[face * result_.sampling.count]; });
}

void NoiseGeneration::fetch_frames() {
  const std::int64_t frames = result_.sampling.count;
  LargeVector<Float4> values(points_.size());
  for (int row = 0; fetched_ < taken_; ++row, ++fetched_) {
    block_.download(values, row * values.size());
    parallel_for(values.size() / points_of_face, [&](std::size_t face) {
      FaceFrame& frame = result_.frames[face * frames + fetched_];
      frame = FaceFrame::of(std::span(values).subspan(face * points_of_face).first<points_of_face>());
      if (fetched_ + 1 == frames) frame.quantum *= static_cast<float>(last_share_);
    });
  }
}

}  // namespace lehmann
