// Portable kernels on the points of the surface, for noise correlations. runtime/kernel_library.hpp describes the
// dialect.

KERNEL void keep_surface(int count, int row, GLOBAL const int* points, GLOBAL const float4* displacement,
                         GLOBAL float4* rows) {
  FOR_EACH (i, count) rows[(long)row * count + i] = displacement[points[i]];
}

/// Sums `taps` frames with one row of `weights`. They follow each other from `first` on, in a ring of `slots`.
KERNEL void interpolate_frames(int count, int taps, int row, int first, int slots, GLOBAL const float* weights,
                               GLOBAL const float* ring, GLOBAL float* values) {
  FOR_EACH (i, count) {
    float sum = 0;
    for (int tap = 0, slot = first; tap < taps; ++tap, slot = slot + 1 < slots ? slot + 1 : 0) {
      sum += weights[row * taps + tap] * ring[(long)slot * count + i];
    }
    values[i] = sum;
  }
}

/// `points` are distinct. Each has a term for every face that it lies on, which is a place in `loads` and `values`.
KERNEL void add_tractions(int count, GLOBAL const int* points, GLOBAL const int* starts, GLOBAL const int* terms,
                          GLOBAL const float4* loads, GLOBAL const float* values, GLOBAL float4* momentum) {
  FOR_EACH (i, count) {
    Vector force = make_vector(0, 0, 0);
    for (int t = starts[i]; t < starts[i + 1]; ++t) force = plus_times(force, values[terms[t]], xyz(loads[terms[t]]));
    momentum[points[i]] = with_w(plus_times(xyz(momentum[points[i]]), 1, force), 0);
  }
}

KERNEL void sum_surface_products(int count, GLOBAL const int* points, GLOBAL const float* values,
                                 GLOBAL const float4* adjoint, GLOBAL float4* sums) {
  FOR_EACH (i, count) sums[i] = with_w(plus_times(xyz(sums[i]), values[i], xyz(adjoint[points[i]])), 0);
}
