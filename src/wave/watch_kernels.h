// The kernel of wave/stability_watch.hpp. runtime/kernel_library.hpp describes the dialect.

/// A gauge has four `points`, a corner and its neighbours, and three `records`. Their vectors turn the differences of
/// the field along the three edges into its gradient over its limit. Their w are 1 / limit² of the displacement, the
/// gauge's reading, and the reading before that. A reading is the larger square of the two ratios to the limits.
///
/// `alarm` gets the number of the first look at which any reading reaches 1. From then on the readings stay.
KERNEL void read_gauges(int count, int look, GLOBAL const int* points, GLOBAL const float4* displacement,
                        GLOBAL float4* records, GLOBAL int* alarm) {
  FOR_EACH (i, count) {
    if (alarm[0] == 0 || alarm[0] == look) {
      GLOBAL float4* own = records + 3L * i;
      const Vector u = xyz(displacement[points[4L * i]]);
      SymTensor strain = {0, 0, 0, 0, 0, 0};
      for (int edge = 0; edge < 3; ++edge) {
        const Vector change = plus_times(xyz(displacement[points[4L * i + edge + 1]]), -1, u);
        const Vector dual = times(0.5F, xyz(own[edge]));
        strain = plus_dyad(plus_dyad(strain, change, dual), dual, change);
      }
      const Vector stretch = make_vector(strain.xx, strain.yy, strain.zz);
      const Vector shear = make_vector(strain.yz, strain.xz, strain.xy);
      const float of_strain = inner(stretch, stretch) + 2 * inner(shear, shear);
      const float of_displacement = inner(times(own[0].w, u), u);
      const float reading = of_displacement > of_strain ? of_displacement : of_strain;
      own[2].w = own[1].w;
      own[1].w = reading;
      if (!(reading < 1)) alarm[0] = look;
    }
  }
}
