/// Samples the field at this rank's receivers, on the device.
#pragma once

#include <span>
#include <vector>

#include "wave/placement.hpp"

namespace lehmann {

class StateArchive;

class Recorder {
 public:
  /// Three displacements, then six strains in the order of `Seismogram`.
  static constexpr int displacements = 3, strains = 6;

  Recorder(Device& device, const Discretization& problem, std::span<const Receiver> receivers,
           std::span<const PlacedSite> placed, bool with_strain, int samples);

  /// Takes the next sample. They reach the host in blocks, the last of them with the last sample.
  void sample(const DeviceBuffer<Float4>& displacement);
  /// One channel of the receiver with this place in `placed`, in the field's own units.
  [[nodiscard]] std::vector<double> record(std::size_t receiver, int channel) const;
  /// The records, of which so many samples have been taken.
  void archive(StateArchive& archive, int taken);

 private:
  /// Brings the samples that wait on the device into the records.
  void fetch();

  Device& device_;
  std::size_t listed_, channels_;  ///< The receivers of all ranks, and the channels of each.
  std::vector<int> own_;           ///< This rank's places in that list.
  std::vector<Mat3> axes_;
  /// A probe is a weighted sum of the points' vectors. A receiver has one for its displacement, and three for each
  /// strain: the diagonal of their results adds up to it.
  std::size_t probes_each_;
  int samples_, rows_ = 1, taken_ = 0, fetched_ = 0;
  DeviceBuffer<int> starts_, points_;
  DeviceBuffer<float> weights_;
  DeviceBuffer<Float4> block_;
  LargeVector<float> records_;  ///< [receiver][channel][sample]
};

}  // namespace lehmann
