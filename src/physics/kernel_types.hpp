/// The portable types, for C++ and CUDA.
#pragma once

namespace lehmann {
#include "physics/kernel_types.h"
}  // namespace lehmann
