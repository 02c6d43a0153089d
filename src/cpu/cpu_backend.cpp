#include "cpu/cpu_backend.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <list>

#include "base/parallel.hpp"
#include "cpu/packed_elements.hpp"
#include "runtime/flush_denormals.hpp"

namespace lehmann {
namespace {

ElementLoop widest_loop([[maybe_unused]] int most_lanes) {
#ifdef __x86_64__
  if (most_lanes >= 16 && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq")) {
    return {16, "AVX-512", add_forces_512};
  }
  if (most_lanes >= 8 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return {8, "AVX2", add_forces_256};
  }
#endif
  return {4, "128-bit vectors", add_forces_128};
}

class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(int most_lanes) : Backend(describe_cpu()), loop_(widest_loop(most_lanes)) {}

  std::unique_ptr<ElementForces> prepare(std::vector<ElementSet> sets) override {
    return pack_elements(*this, loop_, std::move(sets));
  }

  void synchronize() override {}
  void stamp() override { stamps_.push_back(omp_get_wtime()); }
  std::vector<double> take_stamps() override {
    std::vector<double> times = std::exchange(stamps_, {});
    for (auto time = times.rbegin(); time != times.rend(); ++time) *time -= times.front();
    return times;
  }

  [[nodiscard]] bool is_synchronous() const override { return true; }
  void mark() override {}
  void wait_for_mark() override {}
  std::span<std::byte> pinned_memory(std::size_t bytes) override { return staging_.emplace_back(bytes); }
  void start_download(Handle from, std::size_t offset, std::span<std::byte> to) override { download(from, offset, to); }
  void start_upload(std::span<const std::byte> from, Handle to, std::size_t offset) override {
    upload(from, to, offset);
  }
  void finish_transfers() override {}
  [[nodiscard]] std::byte* address_for_mpi(Handle handle) const override { return bytes_at(handle); }

 private:
  void run(const KernelLibrary& library, std::string_view name, const Grid& grid,
           std::span<const KernelArgument> arguments) override {
    const HostKernel* kernel = library.host.at(std::countr_zero(static_cast<unsigned>(loop_.lanes / 4)));
    while (kernel->name != nullptr && kernel->name != name) ++kernel;
    bool is_called = kernel->name != nullptr;
#pragma omp parallel if (grid.size() > 2048) reduction(&& : is_called)
    {
      [[maybe_unused]] const FlushDenormals flush;
      is_called = kernel->name != nullptr && kernel->call(arguments.data(), arguments.size());
    }
    if (!is_called) throw std::logic_error(fmt::format("there is no kernel {} with these arguments", name));
  }

  Handle allocate(std::size_t bytes) override {
    try {
      return LargeAllocator<std::byte>().allocate(bytes);
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
  }
  void release(Handle handle) noexcept override { LargeAllocator<std::byte>().deallocate(bytes_at(handle), 0); }

  void zero(Handle handle, std::size_t bytes) override {
    in_pieces(bytes, [&](std::size_t at, std::size_t count) { std::memset(bytes_at(handle) + at, 0, count); });
  }
  void upload(std::span<const std::byte> from, Handle to, std::size_t offset) override {
    in_pieces(from.size(),
              [&](std::size_t at, std::size_t count) { std::memcpy(bytes_at(to) + offset + at, &from[at], count); });
  }
  void download(Handle from, std::size_t offset, std::span<std::byte> to) override {
    copy(from, offset, to.data(), 0, to.size());
  }
  void copy(Handle from, std::size_t from_offset, Handle to, std::size_t to_offset, std::size_t bytes) override {
    if (bytes > 0) upload({bytes_at(from) + from_offset, bytes}, to, to_offset);
  }

  static std::byte* bytes_at(Handle handle) { return static_cast<std::byte*>(handle); }

  template <class Work>
  static void in_pieces(std::size_t bytes, Work work) {
    constexpr std::size_t piece = std::size_t{1} << 21;
    if (bytes <= piece) return work(0, bytes);
    parallel_for((bytes + piece - 1) / piece,
                 [&](std::size_t i) { work(i * piece, std::min(piece, bytes - i * piece)); }, 1);
  }

  ElementLoop loop_;
  std::vector<double> stamps_;
  std::list<std::vector<std::byte>> staging_;
};

}  // namespace

DeviceInfo describe_cpu() {
  const int threads = omp_get_max_threads();
  return {.backend = "cpu",
          .name = fmt::format("CPU, {} thread{}, {}", threads, threads == 1 ? "" : "s", widest_loop(16).name),
          .memory = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE))};
}

std::unique_ptr<Backend> open_cpu(int most_lanes) { return std::make_unique<CpuBackend>(most_lanes); }

}  // namespace lehmann
