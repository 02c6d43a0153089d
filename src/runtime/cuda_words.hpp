/// CUDA's words for the portable kernels; kernel_library.hpp explains them.
#pragma once

#define POINTWISE static __device__ __forceinline__
#define UNROLL _Pragma("unroll")
#define KERNEL __global__
#define GROUP_KERNEL(threads, groups) __global__ __launch_bounds__(threads, groups)
#define GLOBAL
#define RESTRICT __restrict__
#define FLOAT4 make_float4
#define FLOAT_BITS __float_as_uint
#define BITS_FLOAT __uint_as_float
#define FOR_EACH_UNEVEN FOR_EACH
#define FOR_EACH(i, count) \
  for (int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x), once = 1; once && i < (count); once = 0)
#define LOCAL_INDEX static_cast<int>(threadIdx.x)
#define LOCAL_INDEX_Y static_cast<int>(threadIdx.y)
#define LOCAL_INDEX_Z static_cast<int>(threadIdx.z)
#define LOCAL_SIZE static_cast<int>(blockDim.x)
#define LOCAL_SIZE_Y static_cast<int>(blockDim.y)
#define LOCAL_SIZE_Z static_cast<int>(blockDim.z)
#define GROUP_INDEX static_cast<int>(blockIdx.x)
#define GROUP_INDEX_Y static_cast<int>(blockIdx.y)
#define GROUP_INDEX_Z static_cast<int>(blockIdx.z)
#define SHARED __shared__
#define LOCAL
#define BARRIER __syncthreads
#define SHARED_ADDRESS(pointer) static_cast<unsigned>(__cvta_generic_to_shared(pointer))
#define NVIDIA_GENERATION (__CUDA_ARCH__ / 100)

namespace lehmann {
#ifdef DOUBLE_PRECISION
using Scalar = double;
#else
using Scalar = float;
#endif
using Real = Scalar;
POINTWISE Real reciprocal(Real x) { return 1 / x; }
}  // namespace lehmann
