/// Swaps of device memory with other ranks.
#pragma once

#include <span>
#include <vector>

#include "base/communicator.hpp"
#include "runtime/device.hpp"

namespace lehmann {

/// How a message gets from one rank's device to another's.
enum class Route {
  direct,    ///< MPI is given the device's addresses.
  borrowed,  ///< The receiver's device reads the sender's memory itself: CUDA within a node.
  staged     ///< It passes through pinned host memory.
};

/// A CPU's messages are direct. CUDA's are if MPI takes its memory, and else borrowed if both ranks could borrow.
Route choose_route(const DeviceInfo& device, bool mpi_takes_cuda_memory, bool both_borrow);

/// The same swaps again and again, in two halves. Work queued between them hides the messages.
class Messages {
 public:
  /// As many bytes go to this rank as come from it.
  struct Partner {
    int rank;
    std::size_t bytes;
  };

  /// The partners make theirs at the same time.
  Messages(Device& device, const Communicator& ranks, const std::vector<Partner>& partners);

  /// The partners' messages, one after another. A kernel may take either as a pointer to any type.
  [[nodiscard]] DeviceBuffer<std::byte>& outgoing() { return outgoing_; }
  [[nodiscard]] const DeviceBuffer<std::byte>& incoming() const { return incoming_; }

  /// Sends `outgoing` as the work queued so far leaves it.
  void start();
  /// Work queued after this finds `incoming` filled.
  void finish();

  [[nodiscard]] bool has_partners() const { return !links_.empty(); }
  /// How many partners are reached this way.
  [[nodiscard]] int count(Route route) const;

 private:
  struct Link : Partner {
    std::size_t offset = 0;
    Route route = Route::staged;
    std::shared_ptr<const std::byte> borrowed;  ///< The partner's message.
    std::span<std::byte> sent, received;        ///< As MPI sees them.
  };

  void agree_on_loans(const Communicator& ranks);
  void post();

  Device& device_;
  DeviceBuffer<std::byte> outgoing_, incoming_;
  std::vector<Link> links_;
  Communicator::Swaps swaps_;
};

}  // namespace lehmann
