/// The portable kernels. They and the point physics are written in what C++20, CUDA and OpenCL C 1.2 share, in files
/// that end in `.h` and include nothing. A back end defines these words and then includes the files in a namespace of
/// its own:
///
///     Real, Scalar   a number for each lane, and for one: both `float` on a GPU, a SIMD pack and `float` on a CPU
///     POINTWISE      static and always inline
///     reciprocal(x)  1 / x, to within a few units in the last place
///     UNROLL         stands before a loop that has to be unrolled
///     KERNEL         an entry that Device::launch can name
///     GLOBAL         a pointer to device memory
///     FOR_EACH(i, n) every i below n, in any order and in parallel
///     FLOAT4(...)    a float4 from its four parts
///     FLOAT_BITS(x)  a float's bits as an unsigned int; BITS_FLOAT(n) is the reverse
#pragma once

#define LEHMANN_PORTABLE_KERNELS(X) \
  X(gather_points)                  \
  X(sum_halo)                       \
  X(advance_points)                 \
  X(advance_fluid_rim)              \
  X(advance_solid_rim)              \
  X(add_to_difference)              \
  X(pack_points)                    \
  X(swirl_points)                   \
  X(relax_points)                   \
  X(sum_point_products)             \
  X(sum_strain_products)            \
  X(add_forces)                     \
  X(sample_field)                   \
  X(add_gaussian_sums)              \
  X(largest_values)                 \
  X(scale_and_seed)
