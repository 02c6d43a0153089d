#include "adjoint/load_sampler.hpp"

#include <algorithm>

#include "wave/state_archive.hpp"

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
      points.append_range(loads[l].points);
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
  device_.launch(kernels::field, "sample_field", static_cast<int>(3 * sampled_.size()), taken_ - fetched_, starts_,
                 points_, weights_, displacement, block_);
  if (++taken_ - fetched_ == rows_ || taken_ == samples_) fetch();
}

void LoadSampler::fetch() {
  const std::size_t sums = 3 * sampled_.size();
  LargeVector<Float4> block((taken_ - fetched_) * sums);
  block_.download(block);
  for (std::size_t i = 0; i < block.size(); i += 3) {
    records_[sampled_[i % sums / 3]].push_back(block[i].x + block[i + 1].y + block[i + 2].z);
  }
  fetched_ = taken_;
}

void LoadSampler::archive(StateArchive& archive, int taken) {
  fetch();
  taken_ = fetched_ = taken;
  const Communicator& ranks = archive.ranks();
  std::vector<int> held;
  for (std::size_t load = 0; load < records_.size(); ++load) {
    std::vector<double> sum = std::exchange(records_[load], {});
    sum.resize(taken);
    ranks.sum(sum);
    if (static_cast<int>(load % ranks.size()) == ranks.rank()) {
      held.push_back(static_cast<int>(load));
      records_[load] = std::move(sum);
    }
  }
  for (const std::size_t load : sampled_) records_[load].resize(taken);
  archive.rows<double>("work of loads", records_.size(), taken, held,
                       [&](std::size_t i) { return records_[held[i]].data(); });
}

}  // namespace lehmann
