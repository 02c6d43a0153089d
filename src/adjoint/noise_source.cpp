#include "adjoint/noise_source.hpp"

#include <algorithm>
#include <climits>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/parallel.hpp"

namespace lehmann {
namespace {

/// For each step between two frames, the weights of the frames around it: a sinc under a window like Kaiser's. It is
/// true to 3e-4 up to 0.8 of the frames' Nyquist frequency.
std::vector<float> interpolation_weights(int stride) {
  constexpr int half = NoiseSource::taps / 2;
  constexpr double shape = 7.4;
  std::vector<float> weights;
  for (int step = 0; step < stride; ++step) {
    for (int tap = 1 - half; tap <= half; ++tap) {
      const double x = tap - static_cast<double>(step) / stride;
      const double window = std::exp(shape * (std::sqrt(1 - x * x / (half * half)) - 1));
      weights.push_back(static_cast<float>(x == 0 ? 1 : window * std::sin(pi * x) / (pi * x)));
    }
  }
  return weights;
}

}  // namespace

NoiseSource::NoiseSource(Device& device, const Discretization& problem, const Communicator& ranks,
                         GeneratingField field, std::vector<NoisePoint> noise, const Plan& plan)
    : device_(device),
      field_(std::move(field)),
      noise_(std::move(noise)),
      plan_(plan),
      weights_(device, interpolation_weights(static_cast<int>(field_.sampling.stride)), "noise"),
      values_(device, noise_.size(), "noise"),
      products_(device, noise_.size(), "noise kernel") {
  const std::vector<SurfacePoint> points = surface_points(problem);
  if (const double largest = ranks.max(largest_force(points)); largest > 0) scale_ = largest;
  load_points(surface_point_numbers(problem.mesh), points);

  const auto end = static_cast<int>(field_.sampling.count) + taps;
  held_.assign(std::clamp<std::size_t>(plan.device_budget / (noise_.size() * sizeof(float) + 1), taps, end + taps),
               INT_MIN);
  ring_ = {device, held_.size() * noise_.size(), "generating field"};
  for (int frame = end - static_cast<int>(held_.size()); frame < end; ++frame) hold(frame);
}

double NoiseSource::largest_force(std::span<const SurfacePoint> points) const {
  const auto frames = static_cast<std::size_t>(field_.sampling.count);
  double largest = 0;
  for (std::size_t face = 0; face < points.size() / points_of_face; ++face) {
    float quantum = 0;
    for (std::size_t k = 0; k < frames; ++k) quantum = std::max(quantum, field_.frames[face * frames + k].quantum);
    for (std::size_t p = face * points_of_face; p < (face + 1) * points_of_face; ++p) {
      const auto& [strength, direction] = noise_[p];
      largest = std::max(largest, std::abs(strength) * dot(direction, direction) * points[p].area * quantum);
    }
  }
  return traction_unit() * INT16_MAX * largest;
}

void NoiseSource::load_points(std::span<const int> numbers, std::span<const SurfacePoint> points) {
  std::vector<Float4> loads;
  for (std::size_t p = 0; p < points.size(); ++p) {
    const auto [x, y, z] = traction_unit() / scale_ * points[p].area * noise_[p].strength * noise_[p].direction;
    loads.push_back({static_cast<float>(x), static_cast<float>(y), static_cast<float>(z), 0});
  }
  std::vector<int> terms(numbers.size()), distinct, starts;
  std::ranges::iota(terms, 0);
  std::ranges::stable_sort(terms, [&](int a, int b) { return numbers[a] < numbers[b]; });
  for (std::size_t t = 0; t < terms.size(); ++t) {
    if (t > 0 && numbers[terms[t]] == distinct.back()) continue;
    distinct.push_back(numbers[terms[t]]);
    starts.push_back(static_cast<int>(t));
  }
  starts.push_back(static_cast<int>(terms.size()));
  loads_ = {device_, loads, "noise"};
  numbers_ = {device_, numbers, "noise"};
  distinct_ = {device_, distinct, "noise"};
  starts_ = {device_, starts, "noise"};
  terms_ = {device_, terms, "noise"};
}

int NoiseSource::first_step() const {
  const FrameSampling& sampling = field_.sampling;
  return static_cast<int>(1 - sampling.first_step - (sampling.count - 1 + taps / 2) * sampling.stride);
}

void NoiseSource::hold(int frame) {
  const int slot = slot_of(frame);
  if (std::exchange(held_[slot], frame) == frame) return;
  const std::int64_t frames = field_.sampling.count;
  std::vector<float> values(noise_.size());
  parallel_for(frame >= 0 && frame < frames ? values.size() / points_of_face : 0, [&](std::size_t face) {
    for (int point = 0; point < points_of_face; ++point) {
      const std::size_t p = face * points_of_face + point;
      values[p] = static_cast<float>(dot(noise_[p].direction, field_.frames[face * frames + frame].at(point)));
    }
  });
  ring_.upload(values, slot * values.size());
}

bool NoiseSource::interpolate(int step) {
  const auto stride = static_cast<int>(field_.sampling.stride);
  // In the time of the generating field, the steps since its first frame came within reach of the filter.
  const int reached = taps / 2 * stride - step - static_cast<int>(field_.sampling.first_step);
  if (step < first_step() || reached < 0) return false;
  const int first = reached / stride + 1 - taps;
  for (int frame = first; frame < first + taps; ++frame) hold(frame);
  device_.launch(kernels::noise, "interpolate_frames", static_cast<int>(values_.size()), taps, reached % stride,
                 slot_of(first), static_cast<int>(held_.size()), weights_, ring_, values_);
  return true;
}

void NoiseSource::add(int step, DeviceBuffer<Float4>& momentum) {
  if (!interpolate(step)) return;
  device_.launch(kernels::noise, "add_tractions", static_cast<int>(distinct_.size()), distinct_, starts_, terms_,
                 loads_, values_, momentum);
}

void NoiseSource::add_products(int step, double unit, const DeviceBuffer<Float4>& adjoint) {
  product_unit_ = unit;
  if (!interpolate(step)) return;
  device_.launch(kernels::noise, "sum_surface_products", static_cast<int>(values_.size()), numbers_, values_, adjoint,
                 products_);
}

void NoiseSource::archive_products(StateArchive& archive, const SurfaceShare& share) {
  LargeVector<Float4> sums = products_.downloaded();
  share.archive<Float4>(archive, "noise products", points_of_face,
                        [&](std::size_t face) { return &sums[face * points_of_face]; });
  if (archive.is_loading()) products_.upload(sums);
}

std::vector<double> NoiseSource::strength_kernel() const {
  const LargeVector<Float4> sums = products_.downloaded();
  std::vector<double> kernel(sums.size());
  for (std::size_t p = 0; p < kernel.size(); ++p) {
    kernel[p] = product_unit_ * traction_unit() / scale_ * dot(noise_[p].direction, {sums[p].x, sums[p].y, sums[p].z});
  }
  return kernel;
}

}  // namespace lehmann
