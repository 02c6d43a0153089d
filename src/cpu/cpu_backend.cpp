#include "cpu/cpu_backend.hpp"

#include <fmt/format.h>
#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <list>
#include <map>

#include "base/parallel.hpp"
#include "cpu/flush_denormals.hpp"
#include "cpu/packed_elements.hpp"
#include "physics/kernel_list.hpp"

namespace lehmann {
namespace {

namespace portable {
using Real = float;
using Scalar = float;
using float4 = Float4;
using std::exp;
#define POINTWISE static inline __attribute__((always_inline))
#define KERNEL static
#define GLOBAL
#define FLOAT4(...) (Float4{__VA_ARGS__})
#define FOR_EACH(i, count) _Pragma("omp for schedule(static) nowait") for (int i = 0; i < (count); ++i)
#define UNROLL _Pragma("GCC unroll 32")
#define FLOAT_BITS std::bit_cast<unsigned int>
#define BITS_FLOAT std::bit_cast<float>
POINTWISE float reciprocal(float x) { return 1 / x; }
#include "physics/tensors.h"
// The kernels use the tensors.
#include "physics/element_point.h"
#include "physics/field_kernels.h"
#include "physics/sensitivity_point.h"
#include "physics/smoothing_kernels.h"
#include "runtime/halo_kernels.h"
// These use the point physics.
#include "physics/adjoint_kernels.h"
}  // namespace portable

using Arguments = std::span<const KernelArgument>;

template <class... Parameters>
void call_on_threads(void (*kernel)(Parameters...), int count, Arguments arguments) {
  const std::array sizes{sizeof(Parameters)...};
  if (!std::equal(sizes.begin(), sizes.end(), arguments.begin(), arguments.end(),
                  [](std::size_t size, const KernelArgument& argument) { return size == argument.size; })) {
    throw std::logic_error("a kernel was launched with the wrong arguments");
  }
  std::tuple<Parameters...> values;
  std::apply(
      [next = arguments.begin()](auto&... value) mutable { (std::memcpy(&value, next++->value, sizeof value), ...); },
      values);
#pragma omp parallel if (count > 2048)
  {
    [[maybe_unused]] const FlushDenormals flush;
    std::apply(kernel, values);
  }
}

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
  [[nodiscard]] bool is_synchronous() const override { return true; }
  std::span<std::byte> pinned_memory(std::size_t bytes) override { return staging_.emplace_back(bytes); }
  void start_download(Handle from, std::span<std::byte> to) override { download(from, 0, to); }
  void finish_download() override {}
  void start_upload(std::span<const std::byte> from, Handle to) override { upload(from, to); }

 private:
  void run(std::string_view kernel, int count, Arguments arguments) override {
#define ENTRY(name) {#name, [](int n, Arguments list) { call_on_threads(portable::name, n, list); }},
    static const std::map<std::string_view, void (*)(int, Arguments)> kernels{LEHMANN_PORTABLE_KERNELS(ENTRY)};
    kernels.at(kernel)(count, arguments);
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
  void upload(std::span<const std::byte> from, Handle to) override {
    in_pieces(from.size(),
              [&](std::size_t at, std::size_t count) { std::memcpy(bytes_at(to) + at, &from[at], count); });
  }
  void download(Handle from, std::size_t offset, std::span<std::byte> to) override {
    upload({bytes_at(from) + offset, to.size()}, to.data());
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
