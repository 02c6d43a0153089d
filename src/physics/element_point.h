// The physics at one point of an element: from the field and its derivatives to what the weak form integrates.
// physics/kernel_list.hpp describes the dialect. Units are km, s, g/cm³ and GPa.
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

/// What a point carries from step to step.
typedef struct {
  Real value[MEMORY_VALUES(ISOTROPIC)];
} PointMemory;

/// An element's attenuation for one time step, for each unit of a point's modulus defect.
typedef struct {
  Real gain[SOLIDS];
  Real instant;
} Relaxation;

typedef struct {
  Line line;
  Real zeta;
  Vector field;       ///< Displacement, or in x the fluid's potential.
  Triad derivatives;  ///< Of the field.
  PointMaterial material;
  PointMemory memory;
  Real defect;  ///< Twice the shear modulus that relaxes, times the weight of the point among those with memory.
} PointState;

typedef struct {
  Triad flux;
  Vector body;
  PointMemory memory;
} PointResponse;

POINTWISE Vector quadratic(Vector c0, Vector c1, Vector c2, Real x) { return plus_times(c0, x, plus_times(c1, x, c2)); }
POINTWISE Vector quadratic_slope(Vector c1, Vector c2, Real x) { return plus_times(plus_times(c1, x, c2), x, c2); }

POINTWISE Line line_through(ElementShape shape, Real xi, Real eta) {
  Vector value[2], by_xi[2], by_eta[2];
  UNROLL for (int c = 0; c < 2; ++c) {
    Vector row[3], slope[3];
    UNROLL for (int b = 0; b < 3; ++b) {
      const int m = 3 * b + 9 * c;
      row[b] = quadratic(shape.coefficient[m], shape.coefficient[m + 1], shape.coefficient[m + 2], xi);
      slope[b] = quadratic_slope(shape.coefficient[m + 1], shape.coefficient[m + 2], xi);
    }
    value[c] = quadratic(row[0], row[1], row[2], eta);
    by_xi[c] = quadratic(slope[0], slope[1], slope[2], eta);
    by_eta[c] = quadratic_slope(row[1], row[2], eta);
  }
  const Line line = {value[0], {by_xi[0], by_eta[0], value[1]}, by_xi[1], by_eta[1]};
  return line;
}

/// Shear attenuation by standard linear solids, with one memory variable R_l for each:
///
///     stress = C : strain + sum_l (remainder_l D_l - R_l),     tau_l dR_l/dt = D_l - R_l,     D_l = 2 dmu_l dev(strain)
///
/// C is the real modulus at a period within the band (physics/attenuation.hpp). By Crank-Nicolson's rule,
/// R = decay R_old + gain (D + D_old). The stored value is all of that but gain D, so no old strain is kept.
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

/// Hooke's law with 21 constants.
POINTWISE SymTensor general_stress(PointMaterial material, SymTensor e) {
  const Real strain[6] = {e.xx, e.yy, e.zz, 2 * e.yz, 2 * e.xz, 2 * e.xy};
  Real stress[6];
  UNROLL for (int i = 0; i < 6; ++i) {
    UNROLL for (int j = 0; j < 6; ++j) {
      const int row = i < j ? i : j, column = i < j ? j : i, index = row * (11 - row) / 2 + column;
      const Real term = material.value[index < 2 ? index : index + 2] * strain[j];
      stress[i] = j == 0 ? term : stress[i] + term;
    }
  }
  const SymTensor result = {stress[0], stress[1], stress[2], stress[3], stress[4], stress[5]};
  return result;
}

/// Hooke's law with gravity, for a point at x. With n the unit radius and e the strain, a medium that is symmetric
/// about n needs no rotation of its stiffness:
///
///     stress = lambda tr(e) I + 2 mu e + c0 (e_nn I + tr(e) n n) + c1 (n e.n + e.n n) + c2 e_nn n n
///
/// Gravity, in the Cowling approximation, has the energy density  2 pi G rho² s_n² - rho g s_n (tr(e) - e_nn)
/// (Dahlen & Tromp 1998, Theoretical Global Seismology, chapters 4 and 8, after integrating by parts). The operator
/// is thus symmetric on any mesh, and the stress stays a symmetric tensor. `outward` is x . s and
/// `inverse_square` is 1 / |x|².
POINTWISE SymTensor solid_stress(Medium medium, PointMaterial material, SymTensor e, Vector x, Real inverse_square,
                                 Real outward) {
  const Real trace = e.xx + e.yy + e.zz, weight = material.value[2] * outward;  // rho g s_n
  Real pressure = weight, along = weight;
  SymTensor s;
  if (medium == GENERAL) {
    s = general_stress(material, e);
  } else {
    const Real two_mu = 2 * material.value[1];
    const SymTensor shear = {two_mu * e.xx, two_mu * e.yy, two_mu * e.zz, two_mu * e.yz, two_mu * e.xz, two_mu * e.xy};
    s = shear;
    pressure -= material.value[0] * trace;
  }
  if (medium == RADIAL) {
    const Vector e_x = applied(e, x);
    const Real e_nn = inner(e_x, x) * inverse_square;
    pressure -= material.value[4] * e_nn;
    along += material.value[4] * trace + material.value[6] * e_nn;
    const Vector q = plus_times(times(material.value[5] * inverse_square, e_x), along * inverse_square / 2, x);
    const SymTensor sum = {s.xx + 2 * q.x * x.x - pressure, s.yy + 2 * q.y * x.y - pressure,
                           s.zz + 2 * q.z * x.z - pressure, s.yz + q.y * x.z + q.z * x.y,
                           s.xz + q.x * x.z + q.z * x.x,    s.xy + q.x * x.y + q.y * x.x};
    return sum;
  }
  const Vector q = times(along * inverse_square, x);
  const SymTensor sum = {s.xx - pressure + q.x * x.x, s.yy - pressure + q.y * x.y, s.zz - pressure + q.z * x.z,
                         s.yz + q.y * x.z,            s.xz + q.x * x.z,            s.xy + q.x * x.y};
  return sum;
}

POINTWISE PointResponse solid_response(Medium medium, bool remembers, PointState p, Triad cofactors, Real volume,
                                       Relaxation relaxation, StepConstants step) {
  const Triad d = p.derivatives;
  const Real whole = reciprocal(volume), half_of = whole / 2;
  const Vector dx = combined(cofactors, d.xi.x, d.eta.x, d.zeta.x), dy = combined(cofactors, d.xi.y, d.eta.y, d.zeta.y),
               dz = combined(cofactors, d.xi.z, d.eta.z, d.zeta.z);
  const SymTensor e = {whole * dx.x,            whole * dy.y,            whole * dz.z,
                       half_of * (dy.z + dz.y), half_of * (dx.z + dz.x), half_of * (dx.y + dy.x)};

  const Vector x = plus_times(p.line.position, p.zeta, p.line.tangents.zeta);
  const Real inverse_square = reciprocal(inner(x, x) + (Scalar)1 / 1024);  // a point may lie at the very centre
  const Real outward = inner(x, p.field), trace = e.xx + e.yy + e.zz;
  SymTensor stress = solid_stress(medium, p.material, e, x, inverse_square, outward);

  PointResponse response;
  response.memory = p.memory;
  if (remembers) {
    const Real mean = trace * ((Scalar)1 / 3);
    const Real deviator[5] = {e.xx - mean, e.yy - mean, e.yz, e.xz, e.xy};
    Real added[5];
    UNROLL for (int c = 0; c < 5; ++c) {
      const Real drive = p.defect * deviator[c];
      added[c] = relaxation.instant * drive;
      UNROLL for (int l = 0; l < SOLIDS; ++l) {
        added[c] -= p.memory.value[SOLIDS * c + l];
        response.memory.value[SOLIDS * c + l] =
            step.decay[l] * p.memory.value[SOLIDS * c + l] + relaxation.gain[l] * drive;
      }
    }
    const SymTensor sum = {stress.xx + added[0], stress.yy + added[1], stress.zz - added[0] - added[1],
                           stress.yz + added[2], stress.xz + added[3], stress.xy + added[4]};
    stress = sum;
  }
  const Real spreading = trace - inner(applied(e, x), x) * inverse_square;
  response.body = times(volume * (p.material.value[3] * outward * inverse_square - p.material.value[2] * spreading), x);
  response.flux.xi = applied(stress, cofactors.xi);
  response.flux.eta = applied(stress, cofactors.eta);
  response.flux.zeta = applied(stress, cofactors.zeta);
  return response;
}

/// A neutrally stratified fluid with sound speed c has a potential that obeys
///
///     (mobility / c²) d²chi/dt² = div(mobility s),     s = grad(chi) + w,     dw/dt = -2 Omega x s
///
/// With gravity the mobility is the density and s the displacement. Without, it is 1 / density, and the displacement is
/// mobility s. Like a solid's memory, w follows Crank-Nicolson's rule and is stored with the old s folded in.
POINTWISE PointResponse fluid_response(bool rotates, PointState p, Triad cofactors, Real volume, StepConstants step) {
  const Triad d = p.derivatives;
  Vector s = times(reciprocal(volume), combined(cofactors, d.xi.x, d.eta.x, d.zeta.x));
  PointResponse response;
  response.memory = p.memory;
  if (rotates) {
    const Vector carried = make_vector(p.memory.value[0], p.memory.value[1], s.z);
    s = unturned(step.turn, make_vector(s.x + carried.x, s.y + carried.y, s.z));
    const Vector next = plus_turned(carried, -2 * step.turn, s);
    response.memory.value[0] = next.x;
    response.memory.value[1] = next.y;
  }
  const Real zero = {0};
  const Vector flow = times(p.material.value[0], s);
  response.flux.xi = make_vector(inner(flow, cofactors.xi), zero, zero);
  response.flux.eta = make_vector(inner(flow, cofactors.eta), zero, zero);
  response.flux.zeta = make_vector(inner(flow, cofactors.zeta), zero, zero);
  response.body = make_vector(zero, zero, zero);
  return response;
}

/// `remembers` says whether this point has memory; if not, `memory` and `defect` are not read.
POINTWISE PointResponse respond(Medium medium, bool remembers, PointState p, Relaxation relaxation,
                                StepConstants step) {
  const Triad tangents = {plus_times(p.line.tangents.xi, p.zeta, p.line.xi_slope),
                          plus_times(p.line.tangents.eta, p.zeta, p.line.eta_slope), p.line.tangents.zeta};
  const Triad cofactors = cofactors_of(tangents);
  const Real volume = inner(tangents.zeta, cofactors.zeta);
  if (medium == FLUID) return fluid_response(remembers, p, cofactors, volume, step);
  return solid_response(medium, remembers, p, cofactors, volume, relaxation, step);
}
