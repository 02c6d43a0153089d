#include "base/joint_failure.hpp"

#include <mpi.h>

#include <bit>
#include <chrono>
#include <thread>

namespace lehmann {
namespace {

constexpr int failure_tag = 99;

/// Whether a rank below `limit` announces a failure within so many milliseconds.
bool hears_of_failure(int limit, int milliseconds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(milliseconds);
  for (int found = 1; found != 0 || std::chrono::steady_clock::now() < end;) {
    MPI_Status notice;
    MPI_Iprobe(MPI_ANY_SOURCE, failure_tag, MPI_COMM_WORLD, &found, &notice);
    if (found == 0) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      continue;
    }
    MPI_Recv(nullptr, 0, MPI_BYTE, notice.MPI_SOURCE, failure_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (notice.MPI_SOURCE < limit) return true;
  }
  return false;
}

}  // namespace

void fail_together(const Communicator& ranks, const std::string& reason) {
  const auto first = static_cast<int>(ranks.min(reason.empty() ? ranks.size() : ranks.rank()));
  if (first == ranks.size()) return;
  if (first != 0 && first == ranks.rank()) ranks.send(0, std::as_bytes(std::span(reason)));
  if (first == 0 || !ranks.is_root()) throw JointFailure(reason);
  const std::vector<std::byte> text = ranks.receive(first);
  throw JointFailure(std::string(reinterpret_cast<const char*>(text.data()), text.size()));
}

// A rank that has heard of no failure announces its own, and then yields to any lower one that did the same. Higher
// ranks listen longer at first, so that few announce when thousands fail at once.
bool is_first_to_fail() {
  int is_started = 0, rank = 0, size = 1;
  MPI_Initialized(&is_started);
  if (is_started == 0) return true;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (hears_of_failure(size, 40 * static_cast<int>(std::bit_width(static_cast<unsigned>(rank))))) return false;
  for (int other = 0; other < size; ++other) {
    if (other == rank) continue;
    MPI_Request sending = MPI_REQUEST_NULL;
    MPI_Isend(nullptr, 0, MPI_BYTE, other, failure_tag, MPI_COMM_WORLD, &sending);
    MPI_Request_free(&sending);
  }  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): a freed request needs no wait
  return size == 1 || !hears_of_failure(rank, 300);
}

}  // namespace lehmann
