// The element kernel in all its variants.
#include <utility>

#include "gpu/cuda_kernels.hpp"
#include "runtime/cuda_words.hpp"

namespace lehmann {
namespace {

// Four blocks on a multiprocessor leave 128 registers a thread, which the kernel just fits in.
#define ELEMENT_KERNEL                                        \
  template <Medium MEDIUM, int LEVELS, MemoryPattern PATTERN> \
  GROUP_KERNEL(ELEMENT_LANES* ELEMENTS_IN_GROUP, 4)

#include "gpu/lanes_nvidia.h"
#include "physics/tensors.h"
// This uses the tensors.
#include "physics/element_point.h"
// These use the point physics.
#include "gpu/compact_storage.h"
#include "gpu/element_kernel.h"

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

CudaElementKernel cuda_element_kernel(Medium medium, int levels, MemoryPattern pattern) {
  constexpr int variants = variant_number(GENERAL, 5, ALL_POINTS) + 1;
  return {element_entry(variant_number(medium, levels, pattern), std::make_integer_sequence<int, variants>()),
          ELEMENT_LANES * ELEMENTS_IN_GROUP, ELEMENTS_IN_GROUP};
}

}  // namespace lehmann
