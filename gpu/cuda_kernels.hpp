/// The entries of the element kernel, for cudaLaunchKernel.
#pragma once

#include "physics/kernel_types.hpp"

namespace lehmann {

struct CudaElementKernel {
  const void* entry;
  int threads, elements;  ///< In a block.
};
CudaElementKernel cuda_element_kernel(Medium medium, int levels, MemoryPattern pattern);

}  // namespace lehmann
