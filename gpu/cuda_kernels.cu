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
#define STREAM_LOAD __ldcs
#define STREAM_STORE __stcs
#define PREFETCH(address) asm volatile("prefetch.global.L2 [%0];" ::"l"(address))
#define ELEMENT_KERNEL template <Medium MEDIUM, int LEVELS, int VARIANT> __global__ __launch_bounds__(128, VARIANT / 16)

POINTWISE float reciprocal(float x) { return __fdividef(1, x); }

POINTWISE void add_atomically(float4* to, float x, float y, float z) {
#if __CUDA_ARCH__ >= 900
  atomicAdd(to, make_float4(x, y, z, 0));
#else
  atomicAdd(&to->x, x), atomicAdd(&to->y, y), atomicAdd(&to->z, z);
#endif
}

#include "physics/tensors.h"
// These use the tensors.
#include "physics/element_point.h"
#include "physics/field_kernels.h"
#include "runtime/halo_kernels.h"
// This uses the physics.
#include "gpu/element_kernel.h"

template <Medium medium, int V>
CudaElementKernel element_entry(int levels) {
  return {reinterpret_cast<const void*>(levels == 3   ? element_forces<medium, 3, V>
                                       : levels == 4 ? element_forces<medium, 4, V>
                                                     : element_forces<medium, 5, V>), V % 4 ? 128 : 125, V % 4 ? 4 : 5};
}
template <int V> CudaElementKernel pick(Medium medium, int levels) {
  return medium == FLUID ? CudaElementKernel{(const void*)element_forces<FLUID, 5, V>, V % 4 ? 128 : 125, V % 4 ? 4 : 5} : medium == ISOTROPIC ? element_entry<ISOTROPIC, V>(levels) : element_entry<RADIAL, V>(levels);
}

}  // namespace

const void* cuda_portable_kernel(std::string_view name) {
#define ENTRY(kernel) {#kernel, reinterpret_cast<const void*>(kernel)},
  static const std::map<std::string_view, const void*> kernels{LEHMANN_PORTABLE_KERNELS(ENTRY)};
  return kernels.at(name);
}

CudaElementKernel cuda_element_kernel(Medium medium, int levels) {
  static const int variant = std::getenv("K_VARIANT") ? std::atoi(std::getenv("K_VARIANT")) : 64;
  switch (variant) {
#define CASE(v) case v: return pick<v>(medium, levels);
    CASE(64) CASE(65) CASE(66) CASE(68) CASE(70) CASE(76) CASE(78) CASE(52) CASE(54) CASE(86)
  }
  std::abort();
}

}  // namespace lehmann
