#include "runtime/messages.hpp"

#include <algorithm>

namespace lehmann {
namespace {

/// What a rank tells a partner of its outgoing message.
struct Offer {
  int node = -1;  ///< Negative if there is no loan.
  std::size_t offset = 0;
  Device::Loan loan{};
};

template <class T>
std::span<std::byte> bytes_of(T& value) {
  return std::as_writable_bytes(std::span(&value, 1));
}

}  // namespace

Route choose_route(const DeviceInfo& device, bool mpi_takes_cuda_memory, bool both_borrow) {
  if (device.backend == "cpu" || (device.backend == "cuda" && mpi_takes_cuda_memory)) return Route::direct;
  return both_borrow ? Route::borrowed : Route::staged;
}

Messages::Messages(Device& device, const Communicator& ranks, const std::vector<Partner>& partners)
    : device_(device), swaps_(ranks) {
  if (partners.empty()) return;
  std::size_t bytes = 0;
  for (const Partner& partner : partners) links_.push_back({partner, std::exchange(bytes, bytes + partner.bytes)});
  outgoing_ = {device, bytes, "halo"};
  incoming_ = {device, bytes, "halo"};
  agree_on_loans(ranks);
  const bool has_address = device.address_for_mpi(outgoing_.handle()) != nullptr;
  for (Link& link : links_) {
    if (has_address)
      link.route = choose_route(device.info(), Communicator::takes_cuda_memory(), link.borrowed != nullptr);
    if (link.route == Route::borrowed) continue;  // its messages are empty, and only say when
    const auto seen_by_mpi = [&](const DeviceBuffer<std::byte>& buffer) {
      if (link.route == Route::staged) return device.pinned_memory(link.bytes);
      return std::span(device.address_for_mpi(buffer.handle()) + link.offset, link.bytes);
    };
    link.sent = seen_by_mpi(outgoing_);
    link.received = seen_by_mpi(incoming_);
  }
}

void Messages::agree_on_loans(const Communicator& ranks) {
  const auto loan = Communicator::takes_cuda_memory() ? std::nullopt : device_.lend(outgoing_.handle());
  std::vector<Offer> given(links_.size()), taken(links_.size());
  for (std::size_t i = 0; i < links_.size(); ++i) {
    if (loan) given[i] = {ranks.node(), links_[i].offset, *loan};
    swaps_.start(links_[i].rank, bytes_of(given[i]), bytes_of(taken[i]));
  }
  swaps_.wait();
  std::vector<int> here(links_.size()), there(links_.size());
  for (std::size_t i = 0; i < links_.size(); ++i) {
    const auto whole = loan && taken[i].node == ranks.node() ? device_.borrow(taken[i].loan) : nullptr;
    if (whole) links_[i].borrowed = {whole, whole.get() + taken[i].offset};
    here[i] = whole ? 1 : 0;
    swaps_.start(links_[i].rank, bytes_of(here[i]), bytes_of(there[i]));
  }
  swaps_.wait();
  for (std::size_t i = 0; i < links_.size(); ++i) {
    if (there[i] == 0) links_[i].borrowed.reset();
  }
}

int Messages::count(Route route) const {
  return static_cast<int>(std::ranges::count_if(links_, [&](const Link& link) { return link.route == route; }));
}

void Messages::start() {
  if (links_.empty()) return;
  device_.mark();
  // A GPU first needs its other work queued, or it would idle while the host waits for the mark.
  if (device_.is_synchronous()) post();
}

// The host does all waiting between the queue and the transfers. Some drivers take milliseconds to pass an event from
// one to the other.
void Messages::post() {
  device_.wait_for_mark();
  for (const Link& link : links_) {
    if (link.route == Route::staged) device_.start_download(outgoing_.handle(), link.offset, link.sent);
  }
  device_.finish_transfers();
  for (const Link& link : links_) swaps_.start(link.rank, link.sent, link.received);
}

void Messages::finish() {
  if (links_.empty()) return;
  if (!device_.is_synchronous()) post();
  swaps_.wait();
  for (const Link& link : links_) {
    if (link.route == Route::direct) continue;
    const std::byte* message = link.route == Route::borrowed ? link.borrowed.get() : link.received.data();
    device_.start_upload({message, link.bytes}, incoming_.handle(), link.offset);
  }
  device_.finish_transfers();
  // A lender may not fill its buffer again until it has been read.
  for (const Link& link : links_) {
    if (link.route == Route::borrowed) swaps_.start(link.rank, {}, {});
  }
  swaps_.wait();
  device_.check("a halo's transfer");
}

}  // namespace lehmann
