#include "base/communicator.hpp"

#include <mpi.h>
#include <omp.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <thread>

namespace lehmann {
namespace {

constexpr int swap_tag = 1, message_tag = 2, exchange_tag = 3;
constexpr std::size_t longest_message = std::size_t{1} << 30;  // MPI counts in int

/// Starting MPI without a launcher costs a third of a second and a daemon, for nothing.
bool started_by_launcher() {
  const auto variables = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",           "SLURM_STEP_ID",
                          "PALS_RANKID",          "ALPS_APP_PE", "MV2_COMM_WORLD_RANK"};
  return std::ranges::any_of(variables, [](const char* name) { return std::getenv(name); });
}

bool mpi_is_running() {
  int started = 0, finished = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&finished);
  return started != 0 && finished == 0;
}

void reduce(std::span<double> values, MPI_Op operation, int handle) {
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, operation,
                MPI_Comm_f2c(handle));
}

}  // namespace

Communicator Communicator::world() {
  if (!mpi_is_running()) {
    if (!started_by_launcher()) return {};
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  }
  return of(MPI_Comm_c2f(MPI_COMM_WORLD));
}

Communicator Communicator::of(int handle) {
  if (!mpi_is_running()) throw std::runtime_error("MPI is not running: does the caller use another MPI library?");
  Communicator all;
  MPI_Comm members = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_Comm_f2c(handle), &members);
  all.handle_ = MPI_Comm_c2f(members);
  MPI_Comm_rank(members, &all.rank_);
  MPI_Comm_size(members, &all.size_);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(members, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &all.rank_on_node_);
  MPI_Comm_size(node, &all.ranks_on_node_);
  MPI_Allreduce(&all.rank_, &all.node_, 1, MPI_INT, MPI_MIN, node);
  MPI_Comm_free(&node);
  if (std::getenv("OMP_NUM_THREADS") == nullptr) {
    const int share = static_cast<int>(std::thread::hardware_concurrency()) / all.ranks_on_node_;
    omp_set_num_threads(std::clamp(share, 1, omp_get_num_procs()));
  }
  return all;
}

Communicator Communicator::split(int group) const {
  Communicator part = *this;
  if (size_ == 1) return part;
  MPI_Comm members = MPI_COMM_NULL;
  MPI_Comm_split(MPI_Comm_f2c(handle_), group, rank_, &members);
  MPI_Comm_rank(members, &part.rank_);
  MPI_Comm_size(members, &part.size_);
  part.handle_ = MPI_Comm_c2f(members);
  return part;
}

bool Communicator::takes_cuda_memory() {
#if defined(MPIX_CUDA_AWARE_SUPPORT) || defined(MPIX_GPU_SUPPORT_CUDA)  // Open MPI; MPICH and its heirs
  return MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

void Communicator::finalize() {
  if (mpi_is_running()) MPI_Finalize();
}

void Communicator::abort(int status) const {
  if (mpi_is_running() && (size_ > 1 || handle_ != MPI_Comm_c2f(MPI_COMM_WORLD))) MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

void Communicator::barrier() const {
  if (size_ > 1) MPI_Barrier(MPI_Comm_f2c(handle_));
}

void Communicator::sum(std::span<double> values) const {
  if (size_ > 1) reduce(values, MPI_SUM, handle_);
}

void Communicator::min(std::span<double> values) const {
  if (size_ > 1) reduce(values, MPI_MIN, handle_);
}

double Communicator::sum(double value) const {
  sum({&value, 1});
  return value;
}

double Communicator::min(double value) const {
  min({&value, 1});
  return value;
}

void Communicator::send(int to, std::span<const std::byte> bytes) const {
  const std::uint64_t length = bytes.size();
  MPI_Send(&length, 1, MPI_UINT64_T, to, message_tag, MPI_Comm_f2c(handle_));
  for (std::size_t done = 0; done < length; done += longest_message) {
    const int count = static_cast<int>(std::min(longest_message, length - done));
    MPI_Send(&bytes[done], count, MPI_BYTE, to, message_tag, MPI_Comm_f2c(handle_));
  }
}

std::vector<std::byte> Communicator::receive(int from) const {
  std::uint64_t length = 0;
  MPI_Recv(&length, 1, MPI_UINT64_T, from, message_tag, MPI_Comm_f2c(handle_), MPI_STATUS_IGNORE);
  std::vector<std::byte> bytes(length);
  for (std::size_t done = 0; done < length; done += longest_message) {
    const int count = static_cast<int>(std::min(longest_message, length - done));
    MPI_Recv(&bytes[done], count, MPI_BYTE, from, message_tag, MPI_Comm_f2c(handle_), MPI_STATUS_IGNORE);
  }
  return bytes;
}

std::vector<std::vector<std::byte>> Communicator::exchange(std::vector<std::vector<std::byte>> outgoing) const {
  if (size_ == 1) return outgoing;
  MPI_Comm ranks = MPI_Comm_f2c(handle_);
  std::vector<std::uint64_t> lengths;
  lengths.reserve(size_);
  for (const std::vector<std::byte>& message : outgoing) lengths.push_back(message.size());
  MPI_Alltoall(MPI_IN_PLACE, 1, MPI_UINT64_T, lengths.data(), 1, MPI_UINT64_T, ranks);
  std::vector<std::vector<std::byte>> incoming(size_);
  std::vector<MPI_Request> pending;
  const auto in_pieces = [&](auto start, std::vector<std::byte>& message, int other) {
    for (std::size_t done = 0; done < message.size(); done += longest_message) {
      const int count = static_cast<int>(std::min(longest_message, message.size() - done));
      start(&message[done], count, MPI_BYTE, other, exchange_tag, ranks, &pending.emplace_back());
    }
  };
  for (int other = 0; other < size_; ++other) {
    incoming[other].resize(lengths[other]);
    in_pieces(MPI_Irecv, incoming[other], other);
    in_pieces(MPI_Isend, outgoing[other], other);
  }
  MPI_Waitall(static_cast<int>(pending.size()), pending.data(), MPI_STATUSES_IGNORE);
  return incoming;
}

struct Communicator::Swaps::Requests {
  int handle;
  std::vector<MPI_Request> pending;
};

Communicator::Swaps::Swaps(const Communicator& ranks)
    : requests_(std::make_unique<Requests>(Requests{ranks.handle_})) {}
Communicator::Swaps::~Swaps() = default;

void Communicator::Swaps::start(int other, std::span<const std::byte> outgoing, std::span<std::byte> incoming) {
  auto& pending = requests_->pending;
  MPI_Irecv(incoming.data(), static_cast<int>(incoming.size()), MPI_BYTE, other, swap_tag,
            MPI_Comm_f2c(requests_->handle), &pending.emplace_back());
  MPI_Isend(outgoing.data(), static_cast<int>(outgoing.size()), MPI_BYTE, other, swap_tag,
            MPI_Comm_f2c(requests_->handle), &pending.emplace_back());
}

void Communicator::Swaps::wait() {
  auto& pending = requests_->pending;
  if (!pending.empty()) MPI_Waitall(static_cast<int>(pending.size()), pending.data(), MPI_STATUSES_IGNORE);
  pending.clear();
}

}  // namespace lehmann
