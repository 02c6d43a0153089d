// Portable kernels on the points of a wavefield. runtime/kernel_library.hpp describes the dialect.
//
// A point's `displacement` holds 1 / mass in w. Its `momentum` is the sum of all forces so far, which the leapfrog
// scheme needs in place of both velocity and acceleration. On the rim it is the force of this step alone.

/// The sum of forces is the canonical momentum  m (v + 2 Omega x u).  Solving that for v at the half step centres the
/// Coriolis force in time and costs no memory traffic.
KERNEL void advance_points(int count, int first, int solid_end, float step, float turn,
                           GLOBAL const float4* RESTRICT momentum, GLOBAL float4* RESTRICT displacement) {
  FOR_EACH (i, count) {
    const int p = first + i;
    const float4 u = displacement[p];
    const float own_turn = p < solid_end ? turn : 0;
    const Vector impulse = times(step * step * u.w, xyz(momentum[p]));
    const Vector change = unturned(own_turn, plus_turned(impulse, -2 * own_turn, xyz(u)));
    displacement[p] = with_w(plus_times(xyz(u), 1, change), u.w);
  }
}

/// The fluid feels the solid's displacement. `increment` holds the last step's change of the potential, and in y the
/// second derivative, which the solid then feels as pressure. `absorption` multiplies the damping of absorbing faces.
KERNEL void advance_fluid_rim(int count, int first, float step, float absorption, GLOBAL const RimPoint* rim,
                              GLOBAL float4* momentum, GLOBAL float4* increment, GLOBAL float4* displacement) {
  FOR_EACH (i, count) {
    const int p = first + i;
    const RimPoint point = rim[p];
    float force = momentum[p].x;
    if (point.partner >= 0) {
      force +=
          inner(make_vector(point.coupling[0], point.coupling[1], point.coupling[2]), xyz(displacement[point.partner]));
    }
    const float damping = absorption * point.damping[0];
    const float acceleration = (force - damping * increment[p].x / step) / (point.mass + step / 2 * damping);
    const float change = increment[p].x + step * step * acceleration;
    increment[p] = FLOAT4(change, acceleration, 0, 0);
    displacement[p].x += change;
    momentum[p] = FLOAT4(0, 0, 0, 0);
  }
}

/// M a + (C + 2 m Omega x) v = F,  with v the mean of the two half steps. M holds the ocean and C the absorbing face.
KERNEL void advance_solid_rim(int count, float step, float turn, float absorption, GLOBAL const RimPoint* rim,
                              GLOBAL float4* momentum, GLOBAL float4* increment, GLOBAL float4* displacement) {
  FOR_EACH (p, count) {
    const RimPoint point = rim[p];
    const float4 u = displacement[p];
    Vector force = xyz(momentum[p]);
    if (point.partner >= 0) {
      const Vector coupling = make_vector(point.coupling[0], point.coupling[1], point.coupling[2]);
      force = plus_times(force, -increment[point.partner].y - point.buoyancy * inner(coupling, xyz(u)), coupling);
    }
    // Everything is divided by the rock's mass, which keeps the determinant near 1.
    const float scale = absorption * step / (2 * point.mass);
    const Triad drag = {
        make_vector(scale * point.damping[0], scale * point.damping[5] + turn, scale * point.damping[4]),
        make_vector(scale * point.damping[5] - turn, scale * point.damping[1], scale * point.damping[3]),
        make_vector(scale * point.damping[4], scale * point.damping[3], scale * point.damping[2])};
    const Vector water = make_vector(point.ocean[0], point.ocean[1], point.ocean[2]), load = times(u.w, water);
    Triad matrix = {plus_times(drag.xi, water.x, load), plus_times(drag.eta, water.y, load),
                    plus_times(drag.zeta, water.z, load)};
    matrix.xi.x += 1, matrix.eta.y += 1, matrix.zeta.z += 1;

    const Vector old = xyz(increment[p]);
    const Vector right = plus_times(times(step * step * u.w, force), -2, combined(drag, old.x, old.y, old.z));
    const Triad inverse = cofactors_of(matrix);
    const Vector solved = make_vector(inner(inverse.xi, right), inner(inverse.eta, right), inner(inverse.zeta, right));
    const Vector change = plus_times(old, 1 / inner(inverse.xi, matrix.xi), solved);
    increment[p] = with_w(change, 0);
    displacement[p] = with_w(plus_times(xyz(u), 1, change), u.w);
    momentum[p] = FLOAT4(0, 0, 0, 0);
  }
}

/// `points` are distinct, and `forces` has a row for each of several steps.
KERNEL void add_forces(int count, int row, GLOBAL const int* points, GLOBAL const float4* forces,
                       GLOBAL float4* momentum) {
  FOR_EACH (i, count) {
    momentum[points[i]] = with_w(plus_times(xyz(momentum[points[i]]), 1, xyz(forces[row * count + i])), 0);
  }
}

/// Weighted sums of the displacement, into a row of `samples`.
KERNEL void sample_field(int count, int row, GLOBAL const int* starts, GLOBAL const int* points,
                         GLOBAL const float* weights, GLOBAL const float4* displacement, GLOBAL float4* samples) {
  FOR_EACH (i, count) {
    Vector sum = make_vector(0, 0, 0);
    for (int t = starts[i]; t < starts[i + 1]; ++t) sum = plus_times(sum, weights[t], xyz(displacement[points[t]]));
    samples[row * count + i] = with_w(sum, 0);
  }
}

/// The points are dealt out in groups of 8, a cache line or two each. For its share, each of `count` results has the
/// largest squared displacement in x, the largest potential in y, and in z a NaN if any value is not finite.
KERNEL void largest_values(int count, int solid_rim_end, int rim_end, int solid_end, int end,
                           GLOBAL const float4* displacement, GLOBAL float4* largest) {
  FOR_EACH (i, count) {
    float4 result = FLOAT4(0, 0, 0, 0);
    for (long group = 8L * i; group < end; group += 8L * count) {
      for (long p = group; p < group + 8 && p < end; ++p) {
        const Vector u = xyz(displacement[p]);
        const bool solid = p < solid_rim_end || (p >= rim_end && p < solid_end);
        const float size = solid ? inner(u, u) : u.x < 0 ? -u.x : u.x;
        if (solid && size > result.x) result.x = size;
        if (!solid && size > result.y) result.y = size;
        result.z += 0 * size;
      }
    }
    largest[i] = result;
  }
}

/// Uniform in [-1, 1), from a multiplicative hash.
POINTWISE float hashed_noise(unsigned int seed) {
  seed = (seed ^ (seed >> 16)) * 0x9E3779B1U;
  seed = (seed ^ (seed >> 15)) * 0x85EBCA77U;
  return (float)((seed ^ (seed >> 13)) & 0xFFFFU) / 32768 - 1;
}

/// Multiplies the field by `factor`, where 0 clears it whatever it holds, and adds noise. A point's mass is its seed,
/// because that is the same on every rank that has the point, however the mesh is shared out.
KERNEL void scale_and_seed(int count, int first, int solid, float factor, float amplitude,
                           GLOBAL float4* displacement) {
  FOR_EACH (i, count) {
    const float4 u = displacement[first + i];
    const unsigned int seed = 3U * FLOAT_BITS(u.w);
    const Vector kept = factor == 0 ? make_vector(0, 0, 0) : times(factor, xyz(u));
    const Vector noise =
        make_vector(hashed_noise(seed), solid * hashed_noise(seed + 1), solid * hashed_noise(seed + 2));
    displacement[first + i] = with_w(plus_times(kept, amplitude, noise), u.w);
  }
}
