#include "adjoint/load_sampler.hpp"

#include <algorithm>

namespace lehmann {

LoadSampler::LoadSampler(Device& device, std::span<const Load> loads, int samples)
    : device_(device), samples_(samples), records_(loads.size()) {
  std::vector<int> starts{0}, points;
  std::vector<float> weights;
  for (std::size_t l = 0; l < loads.size(); ++l) {
    if (loads[l].points.empty()) continue;
    sampled_.push_back(l);
    records_[l].reserve(samples);
    for (int axis = 0; axis < 3; ++axis) {
      points.insert(points.end(), loads[l].points.begin(), loads[l].points.end());
      for (const Vec3& force : loads[l].forces) weights.push_back(static_cast<float>(force[axis]));
      starts.push_back(static_cast<int>(points.size()));
    }
  }
  if (sampled_.empty()) return;
  rows_ = static_cast<int>(std::clamp<std::size_t>((1 << 20) / sampled_.size(), 1, samples));
  starts_ = {device, starts, "sampled loads"};
  points_ = {device, points, "sampled loads"};
  weights_ = {device, weights, "sampled loads"};
  block_ = {device, 3 * sampled_.size() * rows_, "samples of loads"};
}

void LoadSampler::sample(const DeviceBuffer<Float4>& displacement) {
  if (sampled_.empty()) return;
  const std::size_t sums = 3 * sampled_.size();
  const int row = taken_++ % rows_;
  device_.launch(kernels::field, "sample_field", static_cast<int>(sums), row, starts_, points_, weights_, displacement,
                 block_);
  if (row + 1 < rows_ && taken_ < samples_) return;

  LargeVector<Float4> block((row + 1) * sums);
  block_.download(block);
  for (std::size_t i = 0; i < block.size(); i += 3) {
    records_[sampled_[i % sums / 3]].push_back(block[i].x + block[i + 1].y + block[i + 2].z);
  }
}

}  // namespace lehmann
