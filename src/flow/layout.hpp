/// kernels/layout.h for the host, and the libraries of kernels.
#pragma once

#include "runtime/kernel_library.hpp"

namespace lehmann::flow {
#define POINTWISE constexpr
#include "flow/kernels/layout.h"
#undef POINTWISE
}  // namespace lehmann::flow

namespace lehmann::kernels {
extern const KernelLibrary flow_stokes, flow_multigrid, flow_heat, flow_vectors;
}
