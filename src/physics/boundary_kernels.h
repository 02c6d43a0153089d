// Portable kernels that sum how the mutual energy of a forward and an adjoint field grows as a discontinuity rises.
// runtime/kernel_library.hpp describes the dialect, and adjoint/boundary_products.hpp gives the formulas.
//
// Each of `count` points has a number in `sums`, and BOUNDARY_RECORDS in `media`: a general material whose last value
// is the modulus defect of `relax`, and a record for a fluid.

enum { BOUNDARY_RECORDS = MATERIAL_ROWS(GENERAL) + 1, STRAIN_RECORDS = 6 };

/// The fields at a point of an element's top or bottom.
typedef struct {
  Geometry geometry;
  FieldSlopes slopes;
  Vector forward, adjoint;
} FaceFields;

/// `side` is 1 for the top, and -1 for the bottom.
POINTWISE FaceFields face_fields(int index, int side, int levels, int is_filtered, GLOBAL const float* basis,
                                 GLOBAL const int* points, GLOBAL const float4* shapes,
                                 GLOBAL const unsigned long* frame, GLOBAL const float4* adjoint,
                                 GLOBAL const float4* filtered) {
  const long face = index / 25;
  const int own = index % 25, k = side > 0 ? levels - 1 : 0;
  GLOBAL const int* numbers = points + face * 25 * levels;
  const FaceFields fields = {geometry_at(line_of(own, basis, shapes + face * SHAPE_RECORDS), (float)side),
                             slopes_at(own, k, levels, is_filtered, basis, numbers, frame, adjoint, filtered),
                             unpacked(frame[numbers[25 * k + own]]), xyz(adjoint[numbers[25 * k + own]])};
  return fields;
}

/// Of the forward field, of the adjoint field, and what relaxes of that.
typedef struct {
  SymTensor forward, adjoint, relaxed;
} FaceStrains;

/// `remainder` is the share of the modulus defect that the stiffness leaves out.
POINTWISE FaceStrains strains_of(FaceFields at, float remainder) {
  const SymTensor d = deformation_at(at.geometry, at.slopes.adjoint).strain;
  const FaceStrains strains = {deformation_at(at.geometry, at.slopes.forward).strain, d,
                               plus_scaled(deformation_at(at.geometry, at.slopes.filtered).strain, -remainder, d)};
  return strains;
}

POINTWISE void store_tensor(SymTensor e, GLOBAL float4* records) {
  records[0] = FLOAT4(e.xx, e.yy, e.zz, 0), records[1] = FLOAT4(e.yz, e.xz, e.xy, 0);
}
POINTWISE SymTensor stored_tensor(GLOBAL const float4* records) {
  const SymTensor e = {records[0].x, records[0].y, records[0].z, records[1].x, records[1].y, records[1].z};
  return e;
}

/// The mutual energy density of the forward strain of one side and the adjoint strain of another, or of the same.
POINTWISE float solid_energy(FaceFields at, FaceStrains one, FaceStrains other, GLOBAL const float4* medium) {
  PointMaterial material;
  UNROLL for (int row = 0; row < MATERIAL_ROWS(GENERAL); ++row) {
    const float4 part = medium[row];
    material.value[4 * row] = part.x, material.value[4 * row + 1] = part.y;
    material.value[4 * row + 2] = part.z, material.value[4 * row + 3] = part.w;
  }
  return mutual_energy(material, at.geometry.position, at.forward, one.forward, at.adjoint, other.adjoint) -
         medium[MATERIAL_ROWS(GENERAL) - 1].w / 2 * shear_product(one.forward, other.relaxed);
}

/// The strains on the elements' tops, as STRAIN_RECORDS for each point of the `faces` that those are.
KERNEL void store_lower_strains(int count, int is_filtered, float remainder, int levels, GLOBAL const float* basis,
                                GLOBAL const int* points, GLOBAL const float4* shapes, GLOBAL const int* faces,
                                GLOBAL const unsigned long* frame, GLOBAL const float4* adjoint,
                                GLOBAL const float4* filtered, GLOBAL float4* strains) {
  FOR_EACH (i, count) {
    const FaceStrains lower =
        strains_of(face_fields(i, 1, levels, is_filtered, basis, points, shapes, frame, adjoint, filtered), remainder);
    GLOBAL float4* own = strains + (25L * faces[i / 25] + i % 25) * STRAIN_RECORDS;
    store_tensor(lower.forward, own), store_tensor(lower.adjoint, own + 2), store_tensor(lower.relaxed, own + 4);
  }
}

/// Between two solids, for the upper elements. `media` holds the lower medium less the upper one.
KERNEL void sum_welded_boundary(int count, int is_filtered, float remainder, int levels, GLOBAL const float* basis,
                                GLOBAL const int* points, GLOBAL const float4* shapes,
                                GLOBAL const float4* lower_strains, GLOBAL const float4* media,
                                GLOBAL const unsigned long* frame, GLOBAL const float4* adjoint,
                                GLOBAL const float4* filtered, GLOBAL float* sums) {
  FOR_EACH (i, count) {
    const FaceFields at = face_fields(i, -1, levels, is_filtered, basis, points, shapes, frame, adjoint, filtered);
    GLOBAL const float4* own = lower_strains + (long)i * STRAIN_RECORDS;
    const FaceStrains lower = {stored_tensor(own), stored_tensor(own + 2), stored_tensor(own + 4)};
    const FaceStrains upper = strains_of(at, remainder);
    GLOBAL const float4* contrast = media + (long)i * BOUNDARY_RECORDS;
    sums[i] += (solid_energy(at, lower, upper, contrast) + solid_energy(at, upper, lower, contrast)) / 2;
  }
}

/// div(p s),  from a fluid's p and a solid's s.
POINTWISE float flux_divergence(Deformation fluid, float p, Deformation solid, Vector s) {
  return inner(fluid.gradient, s) + p * trace_of(solid.strain);
}

/// A part of how  s_n t_n dA  grows with the distance from the centre: the rest comes from swapping s and t. `slopes`
/// are those of s.
POINTWISE float buoyancy_slope(Geometry at, Triad slopes, Vector s, Vector t) {
  const Vector up = times(1 / sqrt(inner(at.cofactors.zeta, at.cofactors.zeta)), at.cofactors.zeta);
  const float s_up = inner(s, up), t_up = inner(t, up);
  const Vector t_across = plus_times(t, -t_up, up);
  const Vector tilt = combined(at.cofactors, inner(slopes.xi, up), inner(slopes.eta, up), inner(slopes.zeta, up));
  return t_up * trace_of(deformation_at(at, slopes).strain) + inner(t_across, tilt) * at.inverse_volume +
         (inner(s, t_across) - s_up * t_up) / inner(at.position, up);
}

/// Between a fluid and a solid, where face f is element f of both. `side` is 1 if the fluid is below, and -1 if above.
/// The last record of `media` holds the fluid's rho0, its mobility and rho0 g. With `of_acceleration`, `adjoint` is the
/// adjoint field's second derivative, and only the terms with that are summed; else only the others.
KERNEL void sum_slipping_boundary(int count, int side, int of_acceleration, int is_filtered, float remainder,
                                  int fluid_levels, GLOBAL const float* fluid_basis, GLOBAL const int* fluid_points,
                                  GLOBAL const float4* fluid_shapes, int solid_levels, GLOBAL const float* solid_basis,
                                  GLOBAL const int* solid_points, GLOBAL const float4* solid_shapes,
                                  GLOBAL const float4* media, GLOBAL const unsigned long* frame,
                                  GLOBAL const float4* adjoint, GLOBAL const float4* filtered, GLOBAL float* sums) {
  FOR_EACH (i, count) {
    const FaceFields fluid =
        face_fields(i, side, fluid_levels, 1, fluid_basis, fluid_points, fluid_shapes, frame, adjoint, filtered);
    const FaceFields solid = face_fields(i, -side, solid_levels, is_filtered, solid_basis, solid_points, solid_shapes,
                                         frame, adjoint, filtered);
    GLOBAL const float4* medium = media + (long)i * BOUNDARY_RECORDS;
    const float4 liquid = medium[BOUNDARY_RECORDS - 1];
    const Deformation forward = deformation_at(solid.geometry, solid.slopes.forward);
    if (of_acceleration) {
      const Deformation pressure = deformation_at(fluid.geometry, fluid.slopes.adjoint);
      sums[i] += side * liquid.x * flux_divergence(pressure, fluid.adjoint.x, forward, solid.forward);
      continue;
    }
    const Deformation pressure = deformation_at(fluid.geometry, fluid.slopes.forward);
    const Deformation backward = deformation_at(solid.geometry, solid.slopes.adjoint);
    const FaceStrains strains = strains_of(solid, remainder);
    const float outward = liquid.x * flux_divergence(pressure, fluid.forward.x, backward, solid.adjoint) -
                          liquid.y * inner(pressure.gradient, adjoint_flow(fluid.geometry, fluid.slopes)) -
                          solid_energy(solid, strains, strains, medium);
    const float lift = buoyancy_slope(solid.geometry, solid.slopes.forward, solid.forward, solid.adjoint) +
                       buoyancy_slope(solid.geometry, solid.slopes.adjoint, solid.adjoint, solid.forward);
    sums[i] += side * (outward + liquid.z * lift);
  }
}
