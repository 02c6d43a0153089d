// Portable kernels that keep a forward field and sum its products with an adjoint one. runtime/kernel_library.hpp
// describes the dialect.

/// Three numbers of 16 bits, and in 16 more a float that is at least as large as any of them. Each point thus has its
/// own scale, and 3e-5 of it as precision, which the derivative across a thin layer needs.
POINTWISE unsigned long packed(Vector v) {
  const float parts[3] = {v.x, v.y, v.z};
  unsigned int largest = 0x01000000U;  // keeps 1 / scale finite
  for (int c = 0; c < 3; ++c) {
    const unsigned int size = FLOAT_BITS(parts[c]) & 0x7FFFFFFFU;
    if (size > largest) largest = size;
  }
  const unsigned int scale = (largest >> 16) + 1;
  const float inverse = 1 / BITS_FLOAT(scale << 16);
  unsigned long word = scale;
  for (int c = 0; c < 3; ++c) word = word << 16 | (unsigned int)(parts[c] * inverse * 32767 + 32768.5F);
  return word;
}

POINTWISE Vector unpacked(unsigned long word) {
  const float scale = BITS_FLOAT((unsigned int)(word >> 48) << 16);
  return times(scale, times(1.0F / 32767, make_vector((float)((int)(word >> 32 & 0xFFFF) - 32768),
                                                      (float)((int)(word >> 16 & 0xFFFF) - 32768),
                                                      (float)((int)(word & 0xFFFF) - 32768))));
}

KERNEL void pack_points(int count, int first, GLOBAL const float4* values, GLOBAL unsigned long* frame) {
  FOR_EACH (i, count) frame[first + i] = packed(xyz(values[first + i]));
}

/// sum = (sum, if `goes_on`) + weight u + turn z_hat x u
KERNEL void add_to_difference(int count, int first, int goes_on, float weight, float turn,
                              GLOBAL const float4* displacement, GLOBAL float4* sum) {
  FOR_EACH (i, count) {
    const Vector u = xyz(displacement[first + i]), before = goes_on ? xyz(sum[first + i]) : make_vector(0, 0, 0);
    sum[first + i] = with_w(plus_turned(plus_times(before, weight, u), turn, u), 0);
  }
}

/// Filters a solid's displacement as each standard linear solid does its strain, by Crank-Nicolson's rule. `states`
/// has the three one after another. `filtered` takes their sum by their shares, if `wanted`.
KERNEL void relax_points(int count, int first, int points, StepConstants step, float4 shares, int wanted,
                         GLOBAL const float4* displacement, GLOBAL float4* states, GLOBAL float4* filtered) {
  FOR_EACH (i, count) {
    const float share[SOLIDS] = {shares.x, shares.y, shares.z};
    const Vector u = xyz(displacement[first + i]);
    Vector sum = make_vector(0, 0, 0);
    UNROLL for (int l = 0; l < SOLIDS; ++l) {
      GLOBAL float4* state = states + (long)l * points + first + i;
      const Vector now = plus_times(xyz(*state), step.gain[l], u);
      *state = with_w(plus_times(times(step.decay[l], now), step.gain[l], u), 0);
      sum = plus_times(sum, share[l], now);
    }
    if (wanted) filtered[first + i] = with_w(sum, 0);
  }
}

/// Filters a fluid's potential as rotation does its gradient. With p and q the x and y of `filtered`, the fluid's
/// displacement then has  w = grad(p) + z_hat x grad(q)  beside the gradient, in the equator's plane.
KERNEL void swirl_points(int count, int first, StepConstants step, GLOBAL const float4* displacement,
                         GLOBAL float4* states, GLOBAL float4* filtered) {
  FOR_EACH (i, count) {
    const PointMemory old = {{states[first + i].x, states[first + i].y}};
    const Recollection next = swirl(make_vector(displacement[first + i].x, 0, 0), old, step);
    states[first + i] = FLOAT4(next.memory.value[0], next.memory.value[1], 0, 0);
    filtered[first + i] = FLOAT4(next.added.xx, next.added.yy, 0, 0);
  }
}

/// Sums the adjoint acceleration times a frame at each point.
KERNEL void sum_point_products(int count, GLOBAL const float4* acceleration, GLOBAL const unsigned long* frame,
                               GLOBAL float* sums) {
  FOR_EACH (p, count) sums[p] += inner(xyz(acceleration[p]), unpacked(frame[p]));
}

/// Sums the products of the strains, for each of `count` vertical lines of points in elements with `levels` levels.
///
/// `sums` is [element][kind][point]. A solid's kinds are A, C, L, N, F, the shear product with the filtered field, and
/// if there are 27 then the upper triangle of the product of the engineering strains. A fluid's one kind is the product
/// of its two displacements; its frame holds d²chi/dt².
KERNEL void sum_strain_products(int count, int levels, int kinds, int is_filtered, GLOBAL const float* basis,
                                GLOBAL const int* points, GLOBAL const float4* shapes,
                                GLOBAL const unsigned long* frame, GLOBAL const float4* adjoint,
                                GLOBAL const float4* filtered, GLOBAL float* sums) {
  FOR_EACH (index, count) {
    // `basis` holds the points and the derivative matrix across, then the same upward.
    const long element = index / 25;
    const int own = index % 25, i = own % 5, j = own / 5;
    GLOBAL const int* numbers = points + element * 25 * levels;
    ElementShape shape;
    UNROLL for (int m = 0; m < SHAPE_RECORDS; ++m) shape.coefficient[m] = xyz(shapes[element * SHAPE_RECORDS + m]);
    const Line line = line_through(shape, basis[i], basis[j]);

    for (int k = 0; k < levels; ++k) {
      Vector slopes[3][3];  // [forward, adjoint, filtered][direction]
      UNROLL for (int d = 0; d < 3; ++d) {
        slopes[0][d] = slopes[1][d] = slopes[2][d] = make_vector(0, 0, 0);
        UNROLL for (int l = 0; l < 5; ++l) {
          if (d == 2 && l >= levels) continue;
          const int p = numbers[d == 0 ? 25 * k + 5 * j + l : d == 1 ? 25 * k + 5 * l + i : 25 * l + own];
          const float weight = basis[(d == 0 ? 5 + 5 * i : d == 1 ? 5 + 5 * j : 35 + 5 * k) + l];
          slopes[0][d] = plus_times(slopes[0][d], weight, unpacked(frame[p]));
          slopes[1][d] = plus_times(slopes[1][d], weight, xyz(adjoint[p]));
          if (is_filtered) slopes[2][d] = plus_times(slopes[2][d], weight, xyz(filtered[p]));
        }
      }
      Deformation at[3];
      UNROLL for (int field = 0; field < 3; ++field) {
        const Triad derivatives = {slopes[field][0], slopes[field][1], slopes[field][2]};
        at[field] = deformation_at(line, basis[30 + k], derivatives);
      }

      const int stride = 25 * levels;
      GLOBAL float* sum = sums + element * kinds * stride + 25 * k + own;
      if (kinds == 1) {
        const Triad of_q = {{slopes[2][0].y, 0, 0}, {slopes[2][1].y, 0, 0}, {slopes[2][2].y, 0, 0}};
        const Vector w = plus_turned(at[2].gradient, 1, deformation_at(line, basis[30 + k], of_q).gradient);
        sum[0] += inner(at[0].gradient, plus_times(at[1].gradient, 1, make_vector(w.x, w.y, 0)));
        continue;
      }
      const SymTensor e = at[0].strain, d = at[1].strain;
      const LoveProducts love = love_products(e, d, at[0].position);
      const float terms[6] = {love.a, love.c, love.l, love.n, love.f, shear_product(e, at[2].strain)};
      UNROLL for (int kind = 0; kind < 6; ++kind) sum[kind * stride] += terms[kind];
      if (kinds == 6) continue;
      const float forward[6] = {e.xx, e.yy, e.zz, 2 * e.yz, 2 * e.xz, 2 * e.xy};
      const float backward[6] = {d.xx, d.yy, d.zz, 2 * d.yz, 2 * d.xz, 2 * d.xy};
      UNROLL for (int row = 0; row < 6; ++row) {
        UNROLL for (int column = row; column < 6; ++column) {
          sum[(6 + row * (11 - row) / 2 + column) * stride] +=
              (forward[row] * backward[column] + forward[column] * backward[row]) / 2;
        }
      }
    }
  }
}
