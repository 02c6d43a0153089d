// CUDA's words for the portable kernels.
#include <map>
#include <cstdlib>

#include "gpu/cuda_kernels.hpp"
#include "physics/kernel_list.hpp"

namespace lehmann {
namespace {

using Real = float;
using Scalar = float;
#define POINTWISE static __device__ __forceinline__
#define UNROLL _Pragma("unroll")
#define KERNEL __global__
#define GLOBAL
#define RESTRICT __restrict__
#define FLOAT4 make_float4
#define LOCAL_INDEX static_cast<int>(threadIdx.x)
#define GROUP_INDEX static_cast<int>(blockIdx.x)
#define FOR_EACH(i, count) if (const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); i < (count))
#define LOCAL
#define SHARED __shared__
#define SHARED_ADDRESS(pointer) static_cast<unsigned>(__cvta_generic_to_shared(pointer))
#define NVIDIA_GENERATION (__CUDA_ARCH__ / 100)
#define ELEMENT_KERNEL template <Medium MEDIUM, int LEVELS, MemoryPattern PATTERN, int VARIANT> __global__ __launch_bounds__(128, VARIANT / 16)

POINTWISE float reciprocal(float x) { return __fdividef(1, x); }

#include "gpu/lanes_nvidia.h"
#include "physics/tensors.h"
// These use the tensors.
#include "physics/element_point.h"
#include "physics/field_kernels.h"
#include "runtime/halo_kernels.h"
// This uses the physics.
#include "gpu/element_kernel.h"

template <Medium medium, int V>
void unused();
template <int V> CudaElementKernel pick(Medium medium, int levels, MemoryPattern pattern) {
#define TRY(m, l, p) if (medium == m && levels == l && pattern == p) return {(const void*)element_forces<m, l, p, V>, 128, 4};
  TRY(FLUID, 5, NO_POINTS) TRY(ISOTROPIC, 5, INNER_POINTS) TRY(ISOTROPIC, 5, INNER_LEVELS) TRY(ISOTROPIC, 3, INNER_POINTS) TRY(RADIAL, 4, INNER_POINTS) TRY(RADIAL, 5, INNER_LEVELS)
  if constexpr (V == 48) { TRY(ISOTROPIC, 4, INNER_POINTS) TRY(RADIAL, 5, INNER_POINTS) TRY(ISOTROPIC, 5, ALL_POINTS) TRY(ISOTROPIC, 4, ALL_POINTS) TRY(ISOTROPIC, 3, ALL_POINTS) TRY(RADIAL, 4, ALL_POINTS) TRY(FLUID, 5, ALL_POINTS) TRY(RADIAL, 3, INNER_POINTS) TRY(RADIAL, 4, INNER_LEVELS) }
  std::abort();
}

}  // namespace

const void* cuda_portable_kernel(std::string_view name) {
#define ENTRY(kernel) {#kernel, reinterpret_cast<const void*>(kernel)},
  static const std::map<std::string_view, const void*> kernels{LEHMANN_PORTABLE_KERNELS(ENTRY)};
  return kernels.at(name);
}

CudaElementKernel cuda_element_kernel(Medium medium, int levels, MemoryPattern pattern) {
  static const int variant = std::getenv("K_VARIANT") ? std::atoi(std::getenv("K_VARIANT")) : 48;
  switch (variant) {
#define CASE(v) case v: return pick<v>(medium, levels, pattern);
    CASE(48) CASE(49) CASE(64) CASE(65) CASE(66) CASE(67)
  }
  std::abort();
}

}  // namespace lehmann
