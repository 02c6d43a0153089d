/// Samples the work that fixed loads would do on the field, on the device.
#pragma once

#include <span>
#include <vector>

#include "wave/placement.hpp"

namespace lehmann {

class StateArchive;

class LoadSampler {
 public:
  LoadSampler(Device& device, std::span<const Load> loads, int samples);

  /// Takes the next sample. They reach the host in blocks, the last of them with the last sample.
  void sample(const DeviceBuffer<Float4>& displacement);
  /// The sum of  force . displacement  over a load's points, sample by sample, is that of all ranks' records. A
  /// rank's may be empty, or end early.
  [[nodiscard]] const std::vector<double>& record(std::size_t load) const { return records_[load]; }
  /// The records, of which so many samples have been taken. It leaves each sum so far with one of the ranks.
  void archive(StateArchive& archive, int taken);

 private:
  void fetch();

  Device& device_;
  /// The loads that have points. Each has three weighted sums of the points' vectors, one for each component of its
  /// forces: the diagonal of their results adds up to the work.
  std::vector<std::size_t> sampled_;
  int samples_, rows_ = 1, taken_ = 0, fetched_ = 0;
  DeviceBuffer<int> starts_, points_;
  DeviceBuffer<float> weights_;
  DeviceBuffer<Float4> block_;
  std::vector<std::vector<double>> records_;
};

}  // namespace lehmann
