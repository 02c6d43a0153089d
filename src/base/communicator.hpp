/// The ranks of a job and the messages between them.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace lehmann {

/// A group of MPI ranks. The default is this process alone, which needs no MPI.
class Communicator {
 public:
  Communicator() = default;

  /// Every rank of the job. It starts MPI if a launcher started this process, and shares each node's cores among
  /// its ranks unless OMP_NUM_THREADS says otherwise.
  static Communicator world();
  /// The ranks of a running MPI's communicator, given as Fortran names it. All take part, and get a copy of their own.
  static Communicator of(int handle);
  /// Ends MPI, if `world` started it. Every rank calls it last.
  static void finalize();
  /// Ends every rank with this exit status: for a failure that the others cannot know of.
  [[noreturn]] void abort(int status) const;

  /// The ranks that give the same `group`, in their order. Every rank takes part. They go on sharing their nodes with
  /// the other groups.
  [[nodiscard]] Communicator split(int group) const;
  /// Whether the MPI library can send from a CUDA device's memory.
  static bool takes_cuda_memory();

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }
  /// The same for all ranks of one machine, and for no others.
  [[nodiscard]] int node() const { return node_; }
  [[nodiscard]] int rank_on_node() const { return rank_on_node_; }
  [[nodiscard]] int ranks_on_node() const { return ranks_on_node_; }

  // Every rank takes part in these, and gets the result.
  void barrier() const;
  void sum(std::span<double> values) const;
  void min(std::span<double> values) const;
  [[nodiscard]] double sum(double value) const;
  [[nodiscard]] double min(double value) const;
  [[nodiscard]] double max(double value) const { return -min(-value); }

  /// Blocking messages of any length.
  void send(int to, std::span<const std::byte> bytes) const;
  [[nodiscard]] std::vector<std::byte> receive(int from) const;
  /// Every rank gives a message for each rank, which may be empty, and gets each rank's message for it.
  [[nodiscard]] std::vector<std::vector<std::byte>> exchange(std::vector<std::vector<std::byte>> outgoing) const;

  /// Non-blocking swaps with other ranks. The memory has to stay in place until `wait` returns.
  class Swaps {
   public:
    explicit Swaps(const Communicator& ranks);
    Swaps(const Swaps&) = delete;
    Swaps& operator=(const Swaps&) = delete;
    ~Swaps();
    void start(int other, std::span<const std::byte> outgoing, std::span<std::byte> incoming);
    void wait();

   private:
    struct Requests;
    std::unique_ptr<Requests> requests_;
  };

 private:
  int handle_ = 0;  ///< As Fortran names an MPI_Comm, which keeps mpi.h out of this file.
  int rank_ = 0, size_ = 1, node_ = 0, rank_on_node_ = 0, ranks_on_node_ = 1;
};

}  // namespace lehmann
