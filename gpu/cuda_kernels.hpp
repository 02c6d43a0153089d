/// The entries of the CUDA kernels, for cudaLaunchKernel.
#pragma once

#include <string_view>

#include "physics/kernel_types.hpp"

namespace lehmann {

const void* cuda_portable_kernel(std::string_view name);

struct CudaElementKernel {
  const void* entry;
  int threads, elements;  ///< In a block.
};
CudaElementKernel cuda_element_kernel(Medium medium, int levels, MemoryPattern pattern);

}  // namespace lehmann
