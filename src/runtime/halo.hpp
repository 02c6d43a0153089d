/// Sums over the ranks that share a point. Every rank adds the terms in the order of the ranks, so all get the same
/// bits and the copies of a point never drift apart.
#pragma once

#include <span>
#include <vector>

#include "runtime/messages.hpp"

namespace lehmann {

namespace kernels {
extern const KernelLibrary halo;
}

/// Another rank and the points that it shares with this one, in an order on which the two agree.
struct Neighbour {
  int rank;
  std::vector<int> points;
};

/// The sum in host memory, for setting up: `values` has `width` numbers for each point. `neighbours` ascend by rank.
void sum_shared(const Communicator& ranks, std::span<const Neighbour> neighbours, std::span<double> values, int width);

/// Means over a sample of the exchanges, by the device's clock [s].
struct HaloTiming {
  double hiding = 0;   ///< The work between `start` and `finish`.
  double exposed = 0;  ///< What the device then still waited for the messages.
};

/// The sum on a device, in two halves. Work queued between them hides the messages, and must leave the shared points
/// alone.
class HaloExchange {
 public:
  HaloExchange(Device& device, const Communicator& ranks, std::span<const Neighbour> neighbours);

  void start(const DeviceBuffer<Float4>& values);
  void finish(DeviceBuffer<Float4>& values);

  /// Waits for the device. Nothing else may use its clock meanwhile.
  [[nodiscard]] HaloTiming timing();
  [[nodiscard]] const Messages& messages() const { return messages_; }

 private:
  [[nodiscard]] bool is_timed() const;

  Device& device_;
  Messages messages_;
  long exchanges_ = 0;
  DeviceBuffer<int> sent_points_, shared_points_, term_starts_, terms_;
};

}  // namespace lehmann
