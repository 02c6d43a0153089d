/// Swaps of device memory with other ranks.
#pragma once

#include <span>
#include <vector>

#include "base/communicator.hpp"
#include "runtime/device.hpp"

namespace lehmann {

/// How the bytes get from a device to the network.
enum class Route {
  direct,  ///< MPI is given the device's addresses.
  staged   ///< They pass through pinned host memory.
};

/// Direct on a CPU, and for CUDA if MPI says that it takes CUDA's memory.
Route choose_route(const DeviceInfo& device, bool mpi_takes_cuda_memory);

/// The same swaps again and again, in two halves. Work queued between them hides the messages.
class Messages {
 public:
  /// As many bytes go to this rank as come from it.
  struct Partner {
    int rank;
    std::size_t bytes;
  };

  Messages(Device& device, const Communicator& ranks, std::vector<Partner> partners);

  /// The partners' messages, one after another. A kernel may take either as a pointer to any type.
  [[nodiscard]] DeviceBuffer<std::byte>& outgoing() { return outgoing_; }
  [[nodiscard]] const DeviceBuffer<std::byte>& incoming() const { return incoming_; }

  /// Sends `outgoing` as the work queued so far leaves it.
  void start();
  /// Work queued after this finds `incoming` filled.
  void finish();

 private:
  void post();

  Device& device_;
  std::vector<Partner> partners_;
  Route route_;
  DeviceBuffer<std::byte> outgoing_, incoming_;
  std::span<std::byte> sent_, received_;  ///< As MPI sees them.
  Communicator::Swaps swaps_;
};

}  // namespace lehmann
