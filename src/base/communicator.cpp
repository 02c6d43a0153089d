#include "base/communicator.hpp"

#include <mpi.h>
#include <omp.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <thread>

namespace lehmann {
namespace {

constexpr int swap_tag = 1, message_tag = 2;
constexpr std::size_t longest_message = std::size_t{1} << 30;  // MPI counts in int

/// Starting MPI without a launcher costs a third of a second and a daemon, for nothing.
bool started_by_launcher() {
  const auto variables = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",           "SLURM_STEP_ID",
                          "PALS_RANKID",          "ALPS_APP_PE", "MV2_COMM_WORLD_RANK"};
  return std::any_of(variables.begin(), variables.end(), [](const char* name) { return std::getenv(name); });
}

bool mpi_is_running() {
  int started = 0, finished = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&finished);
  return started != 0 && finished == 0;
}

void reduce(std::span<double> values, MPI_Op operation) {
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, operation, MPI_COMM_WORLD);
}

}  // namespace

Communicator Communicator::world() {
  Communicator all;
  if (!mpi_is_running()) {
    if (!started_by_launcher()) return all;
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  }
  MPI_Comm_rank(MPI_COMM_WORLD, &all.rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &all.size_);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &all.rank_on_node_);
  MPI_Comm_size(node, &all.ranks_on_node_);
  MPI_Comm_free(&node);
  if (std::getenv("OMP_NUM_THREADS") == nullptr) {
    const int share = static_cast<int>(std::thread::hardware_concurrency()) / all.ranks_on_node_;
    omp_set_num_threads(std::clamp(share, 1, omp_get_num_procs()));
  }
  return all;
}

void Communicator::finalize() {
  if (mpi_is_running()) MPI_Finalize();
}

void Communicator::abort(int status) const {
  if (size_ > 1) MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

void Communicator::barrier() const {
  if (size_ > 1) MPI_Barrier(MPI_COMM_WORLD);
}

void Communicator::sum(std::span<double> values) const {
  if (size_ > 1) reduce(values, MPI_SUM);
}

void Communicator::min(std::span<double> values) const {
  if (size_ > 1) reduce(values, MPI_MIN);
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
  MPI_Send(&length, 1, MPI_UINT64_T, to, message_tag, MPI_COMM_WORLD);
  for (std::size_t done = 0; done < length; done += longest_message) {
    const int count = static_cast<int>(std::min(longest_message, length - done));
    MPI_Send(&bytes[done], count, MPI_BYTE, to, message_tag, MPI_COMM_WORLD);
  }
}

std::vector<std::byte> Communicator::receive(int from) const {
  std::uint64_t length = 0;
  MPI_Recv(&length, 1, MPI_UINT64_T, from, message_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  std::vector<std::byte> bytes(length);
  for (std::size_t done = 0; done < length; done += longest_message) {
    const int count = static_cast<int>(std::min(longest_message, length - done));
    MPI_Recv(&bytes[done], count, MPI_BYTE, from, message_tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  return bytes;
}

struct Communicator::Swaps::Requests {
  std::vector<MPI_Request> pending;
};

Communicator::Swaps::Swaps() : requests_(std::make_unique<Requests>()) {}
Communicator::Swaps::~Swaps() = default;

void Communicator::Swaps::start(int other, std::span<const std::byte> outgoing, std::span<std::byte> incoming) {
  auto& pending = requests_->pending;
  MPI_Irecv(incoming.data(), static_cast<int>(incoming.size()), MPI_BYTE, other, swap_tag, MPI_COMM_WORLD,
            &pending.emplace_back());
  MPI_Isend(outgoing.data(), static_cast<int>(outgoing.size()), MPI_BYTE, other, swap_tag, MPI_COMM_WORLD,
            &pending.emplace_back());
}

void Communicator::Swaps::wait() {
  auto& pending = requests_->pending;
  if (!pending.empty()) MPI_Waitall(static_cast<int>(pending.size()), pending.data(), MPI_STATUSES_IGNORE);
  pending.clear();
}

}  // namespace lehmann
