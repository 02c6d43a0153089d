/// A CPU's words for the portable kernels; kernel_library.hpp explains them.
///
/// A library is compiled once for each vector width. The linker keeps one copy of any inline function that they share,
/// so whatever is defined here has internal linkage.
#pragma once

#include <omp.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "runtime/kernel_library.hpp"

#define POINTWISE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 32")
#define KERNEL static
#define GLOBAL
#define RESTRICT __restrict__
#define FLOAT4(...) (Float4{__VA_ARGS__})
#define FLOAT_BITS std::bit_cast<unsigned int>
#define BITS_FLOAT std::bit_cast<float>
#define FOR_EACH(i, count) _Pragma("omp for schedule(static) nowait") for (int i = 0; i < (count); ++i)
#define FOR_EACH_UNEVEN(i, count) _Pragma("omp for schedule(dynamic, 256) nowait") for (int i = 0; i < (count); ++i)

namespace lehmann {
namespace {  // NOLINT(cert-dcl59-cpp,google-build-namespaces)

template <class Parameter>
Parameter unpacked(const KernelArgument& argument) {
  Parameter value;
  std::memcpy(&value, argument.value, sizeof value);  // NOLINT(bugprone-sizeof-expression): it may be a pointer
  return value;
}

template <class... Parameters>
bool call_with(void (*kernel)(Parameters...), const KernelArgument* arguments, std::size_t count) {
  return [&]<std::size_t... at>(std::index_sequence<at...>) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression)
    if (count != sizeof...(at) || ((arguments[at].size != sizeof(Parameters)) || ...)) return false;
    kernel(unpacked<Parameters>(arguments[at])...);
    return true;
  }(std::index_sequence_for<Parameters...>());
}

namespace portable {
#ifdef DOUBLE_PRECISION
using Scalar = double;
#else
using Scalar = float;
#endif
using Real = Scalar;
using float4 = Float4;
using std::exp, std::fabs, std::floor, std::fmax, std::fmin, std::log, std::pow, std::sqrt;
POINTWISE Real reciprocal(Real x) { return 1 / x; }
}  // namespace portable

}  // namespace
}  // namespace lehmann
