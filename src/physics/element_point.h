// The physics at one point of an element: from the field and its derivatives to what the weak form integrates.
// runtime/kernel_library.hpp describes the dialect. Units are km, s, g/cm³ and GPa.
//
// The force on the point of test function w is  -integral(flux . dw/d(xi, eta, zeta) + body . w)  over the reference
// cube. Komatitsch & Tromp (2002), Geophys. J. Int. 149, 390-412, and 150, 303-318.

/// A line of constant xi and eta. Position and tangents are linear in zeta along it.
typedef struct {
  Vector position;  ///< At zeta = 0, as are the tangents.
  Triad tangents;
  Vector xi_slope, eta_slope;
} Line;

typedef struct {
  Vector coefficient[SHAPE_RECORDS];
} ElementShape;

typedef struct {
  Real value[4 * MATERIAL_ROWS(GENERAL)];
} PointMaterial;

/// What a point carries from step to step, in whole records of four.
typedef struct {
  Real value[MEMORY_VALUES(ISOTROPIC) + 1];
} PointMemory;

/// An element's attenuation for one time step, for each unit of a point's modulus defect.
typedef struct {
  Real gain[SOLIDS];
  Real instant;
} Relaxation;

/// An element's shape on a surface of constant eta, as coefficients of xi^a zeta^c at [c][a].
typedef struct {
  Vector position[2][3], by_eta[2][3];
} Slab;

typedef struct {
  Vector position;
  Triad cofactors;  ///< The gradients of xi, eta and zeta, times `volume`.
  Real volume;      ///< The Jacobian.
  Real inverse_volume;
} Geometry;

/// What the field does at a point.
typedef struct {
  SymTensor strain;
  Vector gradient;  ///< Of a fluid's potential, which has no `strain`.
} Deformation;

/// What a point's memory adds: to a solid's stress, or in xx and yy to a fluid's displacement.
typedef struct {
  SymTensor added;
  PointMemory memory;  ///< For the next step.
} Recollection;

/// What the weak form integrates, on the planet's axes. A fluid's flow is the first row of `stress`.
typedef struct {
  SymTensor stress;
  Vector body;
} PointResponse;

POINTWISE Vector quadratic(Vector c0, Vector c1, Vector c2, Real x) { return plus_times(c0, x, plus_times(c1, x, c2)); }
POINTWISE Vector quadratic_slope(Vector c1, Vector c2, Real x) { return plus_times(plus_times(c1, x, c2), x, c2); }

POINTWISE Slab slab_at(ElementShape shape, Real eta) {
  Slab slab;
  UNROLL for (int m = 0; m < 6; ++m) {
    const int c = m / 3, a = m % 3, first = 9 * c + a;
    const Vector linear = shape.coefficient[first + 3], square = shape.coefficient[first + 6];
    slab.position[c][a] = quadratic(shape.coefficient[first], linear, square, eta);
    slab.by_eta[c][a] = quadratic_slope(linear, square, eta);
  }
  return slab;
}

POINTWISE Line line_in(Slab slab, Real xi) {
  Vector value[2], by_xi[2], by_eta[2];
  UNROLL for (int c = 0; c < 2; ++c) {
    value[c] = quadratic(slab.position[c][0], slab.position[c][1], slab.position[c][2], xi);
    by_xi[c] = quadratic_slope(slab.position[c][1], slab.position[c][2], xi);
    by_eta[c] = quadratic(slab.by_eta[c][0], slab.by_eta[c][1], slab.by_eta[c][2], xi);
  }
  const Line line = {value[0], {by_xi[0], by_eta[0], value[1]}, by_xi[1], by_eta[1]};
  return line;
}

POINTWISE Line line_through(ElementShape shape, Real xi, Real eta) { return line_in(slab_at(shape, eta), xi); }

POINTWISE Geometry geometry_at(Line line, Real zeta) {
  const Triad tangents = {plus_times(line.tangents.xi, zeta, line.xi_slope),
                          plus_times(line.tangents.eta, zeta, line.eta_slope), line.tangents.zeta};
  const Triad cofactors = cofactors_of(tangents);
  const Real volume = inner(tangents.zeta, cofactors.zeta);
  const Geometry geometry = {plus_times(line.position, zeta, line.tangents.zeta), cofactors, volume,
                             reciprocal(volume)};
  return geometry;
}

/// `d` holds the derivatives of the displacement, or in x those of the potential.
POINTWISE Deformation deformation_at(Geometry at, Triad d) {
  const Real scale = at.inverse_volume, halved = scale / 2;
  const Vector dx = combined(at.cofactors, d.xi.x, d.eta.x, d.zeta.x);
  const Vector dy = combined(at.cofactors, d.xi.y, d.eta.y, d.zeta.y);
  const Vector dz = combined(at.cofactors, d.xi.z, d.eta.z, d.zeta.z);
  const Deformation result = {{scale * dx.x, scale * dy.y, scale * dz.z, halved * (dy.z + dz.y), halved * (dx.z + dz.x),
                               halved * (dx.y + dy.x)},
                              times(scale, dx)};
  return result;
}

POINTWISE Relaxation relaxation_of(StepConstants step, Vector shares) {
  const Real share[SOLIDS] = {shares.x, shares.y, shares.z};
  Relaxation result;
  result.instant = share[0] * (step.remainder[0] - step.gain[0]);
  UNROLL for (int l = 0; l < SOLIDS; ++l) {
    result.gain[l] = share[l] * ((1 + step.decay[l]) * step.gain[l]);
    if (l > 0) result.instant += share[l] * (step.remainder[l] - step.gain[l]);
  }
  return result;
}

/// Shear attenuation by standard linear solids, with one memory variable R_l for each:
///
///     stress = C : e + sum_l (remainder_l D_l - R_l),     tau_l dR_l/dt = D_l - R_l,     D_l = 2 dmu_l dev(e)
///
/// C is the real modulus at a period within the band (physics/attenuation.hpp). By Crank-Nicolson's rule,
/// R = decay R_old + gain (D + D_old). The stored value is all of that but gain D, so no old strain is kept.
/// `defect` is 2 sum_l dmu_l, times the point's weight among those that have memory.
POINTWISE Recollection relax(SymTensor e, PointMemory memory, Real defect, Relaxation relaxation, StepConstants step) {
  const Real mean = (e.xx + e.yy + e.zz) * ((Scalar)1 / 3);
  const Real deviator[5] = {e.xx - mean, e.yy - mean, e.yz, e.xz, e.xy};
  Real added[5];
  UNROLL for (int c = 0; c < 5; ++c) {
    added[c] = defect * relaxation.instant * deviator[c];
    UNROLL for (int l = 0; l < SOLIDS; ++l) {
      const int m = SOLIDS * c + l;
      added[c] -= memory.value[m];
      memory.value[m] = step.decay[l] * memory.value[m] + defect * relaxation.gain[l] * deviator[c];
    }
  }
  const Recollection result = {{added[0], added[1], -added[0] - added[1], added[2], added[3], added[4]}, memory};
  return result;
}

/// A rotating fluid's displacement is  s = grad(chi) + w,  where  dw/dt = -2 Omega x s.  Like a solid's memory, w
/// follows Crank-Nicolson's rule and is stored with the old s folded in.
POINTWISE Recollection swirl(Vector gradient, PointMemory memory, StepConstants step) {
  const Real zero = {0};
  const Vector stored = make_vector(memory.value[0], memory.value[1], zero);
  const Vector s = unturned(step.turn, make_vector(gradient.x + stored.x, gradient.y + stored.y, zero));
  const Vector now = plus_turned(stored, -step.turn, s), next = plus_turned(now, -step.turn, s);
  memory.value[0] = next.x;
  memory.value[1] = next.y;
  const Recollection result = {{now.x, now.y, zero, zero, zero, zero}, memory};
  return result;
}

POINTWISE Recollection recollect(Medium medium, Deformation at, PointMemory memory, Real defect, Relaxation relaxation,
                                 StepConstants step) {
  return medium == FLUID ? swirl(at.gradient, memory, step) : relax(at.strain, memory, defect, relaxation, step);
}

/// Adds Hooke's law with 21 constants.
POINTWISE SymTensor plus_general_stress(SymTensor sum, PointMaterial material, SymTensor e) {
  const Real strain[6] = {e.xx, e.yy, e.zz, 2 * e.yz, 2 * e.xz, 2 * e.xy};
  Real stress[6] = {sum.xx, sum.yy, sum.zz, sum.yz, sum.xz, sum.xy};
  UNROLL for (int i = 0; i < 6; ++i) {
    UNROLL for (int j = 0; j < 6; ++j) {
      const int row = i < j ? i : j, column = i < j ? j : i, index = row * (11 - row) / 2 + column;
      stress[i] += material.value[index < 2 ? index : index + 2] * strain[j];
    }
  }
  const SymTensor result = {stress[0], stress[1], stress[2], stress[3], stress[4], stress[5]};
  return result;
}

/// Hooke's law with gravity. With n the unit radius, s the displacement and e its strain, a medium that is symmetric
/// about n needs no rotation of its stiffness:
///
///     stress = lambda tr(e) I + 2 mu e + c0 (e_nn I + tr(e) n n) + c1 (n e.n + e.n n) + c2 e_nn n n
///
/// Gravity, in the Cowling approximation, has the energy density  2 pi G rho² s_n² - rho g s_n (tr(e) - e_nn),  which
/// is the usual one integrated by parts in a spherical planet. The operator is thus symmetric on any mesh, and the
/// stress stays a symmetric tensor. The position x stands in for n, so no square root is needed.
POINTWISE PointResponse solid_response(Medium medium, Geometry at, Vector s, SymTensor e, PointMaterial material,
                                       SymTensor stress) {
  const Vector x = at.position, e_x = applied(e, x);
  const Real inverse_square = reciprocal((Scalar)1 / 1024 + x.x * x.x + x.y * x.y + x.z * x.z);  // x may be 0
  const Real trace = e.xx + e.yy + e.zz, e_nn = inner(e_x, x) * inverse_square, outward = inner(x, s);

  Real along = material.value[2] * outward, normal = -along;  // the factors of n n and of I
  if (medium == GENERAL) {
    stress = plus_general_stress(stress, material, e);
  } else {
    stress = plus_scaled(stress, 2 * material.value[1], e);
    normal += material.value[0] * trace;
  }
  if (medium == RADIAL) {
    normal += material.value[4] * e_nn;
    along += material.value[4] * trace + material.value[6] * e_nn;
    const Vector q = plus_times(times(material.value[5] * inverse_square, e_x), along * inverse_square / 2, x);
    stress = plus_dyad(plus_dyad(stress, q, x), x, q);
  } else {
    stress = plus_dyad(stress, times(along * inverse_square, x), x);
  }
  stress.xx += normal, stress.yy += normal, stress.zz += normal;

  const Real lift = material.value[3] * outward * inverse_square - material.value[2] * (trace - e_nn);
  const PointResponse response = {stress, times(at.volume * lift, x)};
  return response;
}

/// A neutrally stratified fluid with sound speed c has a potential that obeys
///
///     (mobility / c²) d²chi/dt² = div(mobility s),     s = grad(chi) + w
///
/// With gravity the mobility is the density and s the displacement. Without, it is 1 / density, and the displacement is
/// mobility s.
POINTWISE PointResponse fluid_response(Vector gradient, Real mobility, SymTensor w) {
  const Real zero = {0};
  const Vector flow = times(mobility, make_vector(gradient.x + w.xx, gradient.y + w.yy, gradient.z));
  const PointResponse response = {{flow.x, zero, zero, zero, flow.z, flow.y}, {zero, zero, zero}};
  return response;
}

/// `added` is the point's recollection, or zero if it has no memory.
POINTWISE PointResponse respond(Medium medium, Geometry at, Vector field, Deformation deformation,
                                PointMaterial material, SymTensor added) {
  return medium == FLUID ? fluid_response(deformation.gradient, material.value[0], added)
                         : solid_response(medium, at, field, deformation.strain, material, added);
}

/// Through the surfaces of constant xi, eta and zeta. Of a fluid's, only x counts.
POINTWISE Triad flux_of(Geometry at, SymTensor stress) {
  const Triad flux = {applied(stress, at.cofactors.xi), applied(stress, at.cofactors.eta),
                      applied(stress, at.cofactors.zeta)};
  return flux;
}
