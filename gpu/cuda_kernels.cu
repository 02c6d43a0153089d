// CUDA's words for the portable kernels.
#include <map>
#include <utility>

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
#define FLOAT_BITS __float_as_uint
#define BITS_FLOAT __uint_as_float
#define LOCAL_INDEX static_cast<int>(threadIdx.x)
#define GROUP_INDEX static_cast<int>(blockIdx.x)
#define FOR_EACH(i, count) if (const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); i < (count))
#define LOCAL
#define SHARED __shared__
#define SHARED_ADDRESS(pointer) static_cast<unsigned>(__cvta_generic_to_shared(pointer))
#define NVIDIA_GENERATION (__CUDA_ARCH__ / 100)
// Four blocks on a multiprocessor leave 128 registers a thread, which the kernel just fits in.
#define ELEMENT_KERNEL                                        \
  template <Medium MEDIUM, int LEVELS, MemoryPattern PATTERN> \
  __global__ __launch_bounds__(ELEMENT_LANES* ELEMENTS_IN_GROUP, 4)

POINTWISE float reciprocal(float x) { return __fdividef(1, x); }

#include "gpu/lanes_nvidia.h"
#include "physics/tensors.h"
// These use the tensors.
#include "physics/element_point.h"
#include "physics/field_kernels.h"
#include "physics/sensitivity_point.h"
#include "physics/smoothing_kernels.h"
#include "runtime/halo_kernels.h"
// These use the point physics.
#include "gpu/element_kernel.h"
#include "physics/adjoint_kernels.h"

constexpr int variant_number(int medium, int levels, int pattern) { return (medium * 3 + levels - 3) * 4 + pattern; }

template <int number>
const void* element_entry() {
  constexpr auto medium = static_cast<Medium>(number / 12);
  constexpr auto pattern = static_cast<MemoryPattern>(number % 4);
  if constexpr (medium == FLUID && pattern != NO_POINTS && pattern != ALL_POINTS) {
    return nullptr;
  } else {
    return reinterpret_cast<const void*>(element_forces<medium, number / 4 % 3 + 3, pattern>);
  }
}

template <int... numbers>
const void* element_entry(int number, std::integer_sequence<int, numbers...>) {
  const void* const entries[] = {element_entry<numbers>()...};
  return entries[number];
}

}  // namespace

const void* cuda_portable_kernel(std::string_view name) {
#define ENTRY(kernel) {#kernel, reinterpret_cast<const void*>(kernel)},
  static const std::map<std::string_view, const void*> kernels{LEHMANN_PORTABLE_KERNELS(ENTRY)};
  return kernels.at(name);
}

CudaElementKernel cuda_element_kernel(Medium medium, int levels, MemoryPattern pattern) {
  constexpr int variants = variant_number(GENERAL, 5, ALL_POINTS) + 1;
  return {element_entry(variant_number(medium, levels, pattern), std::make_integer_sequence<int, variants>()),
          ELEMENT_LANES * ELEMENTS_IN_GROUP, ELEMENTS_IN_GROUP};
}

}  // namespace lehmann
