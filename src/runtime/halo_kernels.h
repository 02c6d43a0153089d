// Portable kernels of the halo exchange; runtime/kernel_library.hpp describes their dialect.

KERNEL void gather_points(int count, GLOBAL const int* points, GLOBAL const float4* values, GLOBAL float4* gathered) {
  FOR_EACH (i, count) gathered[i] = values[points[i]];
}

/// Each term is a place in `incoming`, or -1 for the point's own value.
KERNEL void sum_halo(int count, GLOBAL const int* points, GLOBAL const int* term_starts, GLOBAL const int* terms,
                     GLOBAL const float4* incoming, GLOBAL float4* values) {
  FOR_EACH (i, count) {
    float4 sum = FLOAT4(0, 0, 0, 0);
    for (int t = term_starts[i]; t < term_starts[i + 1]; ++t) {
      const float4 term = terms[t] < 0 ? values[points[i]] : incoming[terms[t]];
      sum = FLOAT4(sum.x + term.x, sum.y + term.y, sum.z + term.z, sum.w + term.w);
    }
    values[points[i]] = sum;
  }
}
