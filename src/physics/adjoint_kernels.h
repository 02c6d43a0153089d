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
/// has the three one after another. If `wanted`, `filtered` takes their sum by the `shares`, and `lossier` by its own.
KERNEL void relax_points(int count, int first, int points, StepConstants step, float4 shares, float4 lossier_shares,
                         int wanted, GLOBAL const float4* displacement, GLOBAL float4* states, GLOBAL float4* filtered,
                         GLOBAL float4* lossier) {
  FOR_EACH (i, count) {
    const Vector u = xyz(displacement[first + i]);
    Vector now[SOLIDS];
    UNROLL for (int l = 0; l < SOLIDS; ++l) {
      GLOBAL float4* state = states + (long)l * points + first + i;
      now[l] = plus_times(xyz(*state), step.gain[l], u);
      *state = with_w(plus_times(times(step.decay[l], now[l]), step.gain[l], u), 0);
    }
    if (!wanted) continue;
    const Triad solids = {now[0], now[1], now[2]};
    filtered[first + i] = with_w(combined(solids, shares.x, shares.y, shares.z), 0);
    lossier[first + i] = with_w(combined(solids, lossier_shares.x, lossier_shares.y, lossier_shares.z), 0);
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

/// Sums the adjoint field times a frame over absorbing faces, along their normals and across them. A point has three
/// `areas`, each a normal with its size in w.
KERNEL void sum_absorbed_products(int count, float weight, GLOBAL const int* points, GLOBAL const int* places,
                                  GLOBAL const float4* areas, GLOBAL const float4* adjoint,
                                  GLOBAL const unsigned long* frame, GLOBAL float* sums) {
  FOR_EACH (i, count) {
    const Vector rate = times(weight, xyz(adjoint[points[i]])), forward = unpacked(frame[points[i]]);
    UNROLL for (int face = 0; face < 3; ++face) {
      const float4 area = areas[3L * i + face];
      const float along = inner(rate, xyz(area)) * inner(forward, xyz(area));
      sums[2L * places[i]] += area.w * along;
      sums[2L * places[i] + 1] += area.w * (inner(rate, forward) - along);
    }
  }
}

/// At one point, the derivatives by xi, eta and zeta of a frame, of the adjoint field, and of that field filtered.
typedef struct {
  Triad forward, adjoint, filtered;
} FieldSlopes;

/// Of point `own` of level k in an element with these point numbers. `basis` holds the points and the derivative matrix
/// across, then the same upward. The filtered field is read only if `is_filtered`.
POINTWISE FieldSlopes slopes_at(int own, int k, int levels, int is_filtered, GLOBAL const float* basis,
                                GLOBAL const int* numbers, GLOBAL const unsigned long* frame,
                                GLOBAL const float4* adjoint, GLOBAL const float4* filtered) {
  const int i = own % 5, j = own / 5;
  Vector slopes[3][3];  // [field][direction]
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
  const FieldSlopes result = {{slopes[0][0], slopes[0][1], slopes[0][2]},
                              {slopes[1][0], slopes[1][1], slopes[1][2]},
                              {slopes[2][0], slopes[2][1], slopes[2][2]}};
  return result;
}

/// The vertical line through point `own` of a level.
POINTWISE Line line_of(int own, GLOBAL const float* basis, GLOBAL const float4* records) {
  ElementShape shape;
  UNROLL for (int m = 0; m < SHAPE_RECORDS; ++m) shape.coefficient[m] = xyz(records[m]);
  return line_through(shape, basis[own % 5], basis[own / 5]);
}

/// grad(chi) + w  of the adjoint field in a fluid (see `swirl_points`).
POINTWISE Vector adjoint_flow(Geometry at, FieldSlopes slopes) {
  const Triad of_q = {{slopes.filtered.xi.y, 0, 0}, {slopes.filtered.eta.y, 0, 0}, {slopes.filtered.zeta.y, 0, 0}};
  const Vector w = plus_turned(deformation_at(at, slopes.filtered).gradient, 1, deformation_at(at, of_q).gradient);
  return plus_times(deformation_at(at, slopes.adjoint).gradient, 1, make_vector(w.x, w.y, 0));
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
    const long element = index / 25;
    const int own = index % 25, stride = 25 * levels;
    const Line line = line_of(own, basis, shapes + element * SHAPE_RECORDS);
    for (int k = 0; k < levels; ++k) {
      const FieldSlopes slopes =
          slopes_at(own, k, levels, is_filtered, basis, points + element * stride, frame, adjoint, filtered);
      const Geometry at = geometry_at(line, basis[30 + k]);
      const Deformation deformation = deformation_at(at, slopes.forward);
      GLOBAL float* sum = sums + element * kinds * stride + 25 * k + own;
      if (kinds == 1) {
        sum[0] += inner(deformation.gradient, adjoint_flow(at, slopes));
        continue;
      }
      const SymTensor e = deformation.strain, d = deformation_at(at, slopes.adjoint).strain;
      const LoveProducts love = love_products(e, d, at.position);
      const float relaxing = shear_product(e, deformation_at(at, slopes.filtered).strain);
      const float terms[6] = {love.a, love.c, love.l, love.n, love.f, relaxing};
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

/// Sums a solid's strain in a frame times that of the adjoint acceleration, which in the end is the product of their
/// rates. `sums` is [element][kind][point], with the kinds of `HessianProducts`.
KERNEL void sum_hessian_products(int count, int levels, GLOBAL const float* basis, GLOBAL const int* points,
                                 GLOBAL const float4* shapes, GLOBAL const unsigned long* frame,
                                 GLOBAL const float4* acceleration, GLOBAL float* sums) {
  FOR_EACH (index, count) {
    const long element = index / 25;
    const int own = index % 25, stride = 25 * levels;
    const Line line = line_of(own, basis, shapes + element * SHAPE_RECORDS);
    for (int k = 0; k < levels; ++k) {
      const FieldSlopes slopes =
          slopes_at(own, k, levels, 0, basis, points + element * stride, frame, acceleration, acceleration);
      const Geometry at = geometry_at(line, basis[30 + k]);
      const HessianProducts terms =
          hessian_products(deformation_at(at, slopes.forward).strain, deformation_at(at, slopes.adjoint).strain);
      GLOBAL float* sum = sums + element * 3 * stride + 25 * k + own;
      sum[0] += terms.normal, sum[stride] += terms.bulk, sum[2 * stride] += terms.shear;
    }
  }
}
