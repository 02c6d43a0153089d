/// Portable kernels. They and the point physics are written in what C++, CUDA and OpenCL C 1.2 share, in files that
/// end in `.h` and include nothing. `lehmann_kernels` in cmake/Kernels.cmake compiles such files for every back end,
/// each of which defines these words first (host_words.hpp, cuda_words.hpp, opencl_words.cl):
///
///     Real, Scalar   a number for each lane, and for one: `float`, or `double` if DOUBLE_PRECISION is defined. A CPU
///                    loop may include the point physics again with a SIMD pack as its Real.
///     POINTWISE      static and always inline
///     reciprocal(x)  1 / x, to within a few units in the last place
///     UNROLL         stands before a loop that has to be unrolled
///     KERNEL         an entry that Device::launch can name
///     GLOBAL         a pointer to device memory; RESTRICT promises that no other pointer reaches it
///     FOR_EACH(i, n) every i below n, in any order and in parallel; FOR_EACH_UNEVEN where their work differs widely
///     FLOAT4(...)    a float4 from its four parts
///     FLOAT_BITS(x)  a float's bits as an unsigned int; BITS_FLOAT(n) is the reverse
///
/// Only for GPUs:
///
///     GROUP_KERNEL(threads, groups)  an entry for groups of at most `threads`, of which `groups` share a processor
///     LOCAL_INDEX, GROUP_INDEX       a thread's place in its group, and the group's in the grid; also with _Y and _Z
///     LOCAL_SIZE                     the threads of a group; also with _Y and _Z
///     SHARED, LOCAL, BARRIER()       an array of the group, a pointer to one, and the wait for all its threads
///
/// Only for CPUs, where every thread enters a kernel and shares out its loops with `omp for`:
///
///     VECTOR_BYTES   16, 32 or 64
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

namespace lehmann {

/// Four floats that load as one, like `float4` on a GPU.
struct alignas(16) Float4 {
  float x, y, z, w;
};

/// The bytes of one of a kernel's arguments.
struct KernelArgument {
  const void* value;
  std::size_t size;
  bool is_buffer = false;  ///< Then `value` points to a Device::Handle.
};

struct HostKernel {
  const char* name;
  /// False, and nothing is done, if the arguments' number or sizes are not the kernel's.
  bool (*call)(const KernelArgument* arguments, std::size_t count);
};

struct CudaKernel {
  const char* name;
  const void* entry;
};

struct KernelSource {
  std::string_view name, text;
};

/// Some kernels, in the form that each back end needs. A table of kernels ends with a null name.
struct KernelLibrary {
  std::array<const HostKernel*, 3> host;  ///< For vectors of 16, 32 and 64 bytes.
  const CudaKernel* cuda;                 ///< Null in a build without CUDA.
  std::span<const KernelSource> opencl;
  std::string_view opencl_options;
};

}  // namespace lehmann
