#include "runtime/messages.hpp"

namespace lehmann {

Route choose_route(const DeviceInfo& device, bool mpi_takes_cuda_memory) {
  const bool is_known = device.backend == "cpu" || (device.backend == "cuda" && mpi_takes_cuda_memory);
  return is_known ? Route::direct : Route::staged;
}

Messages::Messages(Device& device, const Communicator& ranks, std::vector<Partner> partners)
    : device_(device), partners_(std::move(partners)), route_(Route::staged), swaps_(ranks) {
  if (partners_.empty()) return;
  std::size_t bytes = 0;
  for (const Partner& partner : partners_) bytes += partner.bytes;
  outgoing_ = {device, bytes, "halo"};
  incoming_ = {device, bytes, "halo"};
  if (device.address_for_mpi(outgoing_.handle()) != nullptr) {
    route_ = choose_route(device.info(), Communicator::takes_cuda_memory());
  }
  const auto seen_by_mpi = [&](const DeviceBuffer<std::byte>& buffer) {
    return route_ == Route::direct ? std::span(device.address_for_mpi(buffer.handle()), bytes)
                                   : device.pinned_memory(bytes);
  };
  sent_ = seen_by_mpi(outgoing_);
  received_ = seen_by_mpi(incoming_);
}

void Messages::start() {
  if (partners_.empty()) return;
  device_.start_download(outgoing_.handle(), route_ == Route::staged ? sent_ : std::span<std::byte>());
  // A GPU first needs its other work queued, or it would idle while the host waits for this copy.
  if (device_.is_synchronous()) post();
}

void Messages::finish() {
  if (partners_.empty()) return;
  if (!device_.is_synchronous()) post();
  swaps_.wait();
  if (route_ == Route::staged) device_.start_upload(received_, incoming_.handle());
  device_.check("a halo's transfer");
}

void Messages::post() {
  device_.finish_download();
  std::size_t offset = 0;
  for (const auto& [rank, bytes] : partners_) {
    swaps_.start(rank, sent_.subspan(offset, bytes), received_.subspan(offset, bytes));
    offset += bytes;
  }
}

}  // namespace lehmann
