// The velocity-stress scheme on a staggered grid, of order 4 in space and 2 in time, with one standard linear solid:
//
//     rho dv/dt = div sigma,     dsigma/dt = (C + D) : grad v + r,     tau_sigma dr/dt = -r - D : grad v
//
//     C  relaxed stiffness [Pa]     D  its defect, made of M tau_p and mu tau_s     r  memory variable [Pa/s]
//
// Virieux (1986), Geophysics 51, 889-901; Levander (1988), Geophysics 53, 1425-1436; Robertsson, Blanch & Symes (1994),
// Geophysics 59, 1444-1456.
//
// It is written for a Pack: LANES cells in a row along z. gpu_packs.h and cpu_packs.hpp define it, and with it
//
//     spread(x)                       x in every lane
//     load(p), store(p, a)            at a multiple of LANES; load_shifted(p, n) reads from n cells further
//     look_up(column, rows, labels)   each lane's entry in a column of the materials
//
// Every function loads what it needs before it stores anything: a compiler may not move a load above a store.

/// A pack's place in all that it reads and writes.
typedef struct {
  GLOBAL Scalar* fields;
  GLOBAL Scalar* pool;
  GLOBAL const int* labels;
  GLOBAL const Scalar* materials;
  GLOBAL const Scalar* edges;
  Strides strides;
  bool is_solid;
  int i, j, k;
  int label, traits;  ///< Its tile's.
} Site;

/// The four values of which a derivative is made, in the order of the axis.
typedef struct {
  Pack a, b, c, d;
} Stencil;

/// One stress [Pa], and its memory variable times dt.
typedef struct {
  Pack value, memory;
} Stress;

/// The trapezoidal rule for a memory variable: r' = decay r - gain D : grad v.
typedef struct {
  Scalar decay, gain;
} Relaxation;

POINTWISE GLOBAL Scalar* array_at(Site site, int array) { return site.fields + array * site.strides.array; }
POINTWISE int stride_along(Site site, int axis) {
  return axis == 0 ? site.strides.plane : axis == 1 ? site.strides.row : 1;
}
POINTWISE bool is_edge(Site site, int axis) { return (site.traits >> axis & 1) != 0; }

/// The tile's own array number `n` of those for an axis. The memory variables follow as if they were axis 3.
POINTWISE GLOBAL Scalar* pooled(Site site, int axis, int n) {
  const int edges_before =
      (axis > 0 && is_edge(site, 0)) + (axis > 1 && is_edge(site, 1)) + (axis > 2 && is_edge(site, 2));
  return site.pool + (edges_before * (site.is_solid ? 3 : 1) + n) * TILE_CELLS;
}

/// Of the cell that lies `offset` values further.
POINTWISE Pack property(Site site, int column, int offset) {
  GLOBAL const Scalar* entries = site.materials + (long)column * site.strides.materials;
  if (site.label == MIXED) return look_up(entries, site.strides.materials, site.labels + offset);
  return spread(entries[site.label]);
}

POINTWISE Pack edge_entry(Site site, int axis, int node, int column) {
  GLOBAL const Scalar* entries = site.edges + ((2 * axis + node) * EDGE_COLUMNS + column) * site.strides.edges;
  return axis == 2 ? load(entries + site.k) : spread(entries[axis == 0 ? site.i : site.j]);
}

/// The factor on a node's new value. Bit `axis` of `faces` is set if the node lies on a face along that axis.
POINTWISE Pack kept_at(Site site, Pack is_live, int faces) {
  Pack kept = is_live;
  UNROLL for (int axis = 0; axis < 3; ++axis) {
    if (is_edge(site, axis)) kept = kept * edge_entry(site, axis, faces >> axis & 1, KEPT);
  }
  return kept;
}

POINTWISE Pack neighbour(Site site, int array, int axis, int cells) {
  if (axis == 2) return load_shifted(array_at(site, array), cells);
  return load(array_at(site, array) + cells * stride_along(site, axis));
}

/// For a derivative at a CENTRE, of values on faces, or at a FACE, of values at centres.
POINTWISE Stencil stencil(Site site, int array, int axis, int node) {
  const Stencil values = {neighbour(site, array, axis, node - 2), neighbour(site, array, axis, node - 1),
                          neighbour(site, array, axis, node), neighbour(site, array, axis, node + 1)};
  return values;
}

/// h times the derivative. In the layer it is divided by the stretch 1 + d / (alpha + i omega), for which derivative
/// number `n` along this axis has a memory.
POINTWISE Pack difference(Site site, Stencil u, int axis, int node, int n) {
  if (!is_edge(site, axis)) return (Scalar)9 / 8 * (u.c - u.b) - (Scalar)1 / 24 * (u.d - u.a);
  const Pack before = load(pooled(site, axis, n));
  const Pack plain = edge_entry(site, axis, node, WEIGHTS) * u.a + edge_entry(site, axis, node, WEIGHTS + 1) * u.b +
                     edge_entry(site, axis, node, WEIGHTS + 2) * u.c + edge_entry(site, axis, node, WEIGHTS + 3) * u.d;
  const Pack after =
      edge_entry(site, axis, node, LAYER_DECAY) * before + edge_entry(site, axis, node, LAYER_GAIN) * plain;
  store(pooled(site, axis, n), after);
  return plain - (before + after);
}

POINTWISE Stress load_stress(Site site, int array) {
  Stress stress = {load(array_at(site, array)), spread(0)};
  if (site.traits & LOSSY) stress.memory = load(pooled(site, 3, array - STRESS_ZZ));
  return stress;
}

/// `elastic` and `defect` are dt C : grad v and dt D : grad v.
POINTWISE void advance_stress(Site site, Relaxation relaxation, int array, Stress stress, Pack elastic, Pack defect,
                              Pack kept) {
  Pack value = stress.value + elastic;
  if (site.traits & LOSSY) {
    const Pack memory = relaxation.decay * stress.memory - relaxation.gain * defect;
    value = value + defect + (Scalar)1 / 2 * (stress.memory + memory);
    store(pooled(site, 3, array - STRESS_ZZ), memory);
  }
  store(array_at(site, array), kept * value);
}

POINTWISE void advance_normal_stresses(Site site, Relaxation relaxation) {
  const Stencil vx = stencil(site, VELOCITY_X, 0, CENTRE), vy = stencil(site, VELOCITY_Y, 1, CENTRE),
                vz = stencil(site, VELOCITY_Z, 2, CENTRE);
  const Pack dilatation = load(array_at(site, DILATATION));
  const Stress zz = load_stress(site, STRESS_ZZ);
  const Stress xx = site.is_solid ? load_stress(site, EXCESS_XX) : zz;
  const Stress yy = site.is_solid ? load_stress(site, EXCESS_YY) : zz;
  const Pack modulus = property(site, P_MODULUS, 0), defect = property(site, P_DEFECT, 0);
  const Pack kept = kept_at(site, property(site, IS_LIVE, 0), 0);

  const Pack exx = difference(site, vx, 0, CENTRE, 0), eyy = difference(site, vy, 1, CENTRE, 0),
             ezz = difference(site, vz, 2, CENTRE, 0);
  const Pack theta = exx + eyy + ezz;
  if (site.is_solid) {
    const Pack two_mu = (Scalar)2 * property(site, S_MODULUS, 0), tau = property(site, S_TAU, 0);
    const Pack across = two_mu * (exx + eyy), more_xx = two_mu * (exx - ezz), more_yy = two_mu * (eyy - ezz);
    advance_stress(site, relaxation, STRESS_ZZ, zz, modulus * theta - across, defect * theta - tau * across, kept);
    advance_stress(site, relaxation, EXCESS_XX, xx, more_xx, tau * more_xx, kept);
    advance_stress(site, relaxation, EXCESS_YY, yy, more_yy, tau * more_yy, kept);
  } else {
    advance_stress(site, relaxation, STRESS_ZZ, zz, modulus * theta, defect * theta, kept);
  }
  store(array_at(site, DILATATION), kept * (dilatation + theta));
}

/// The mean over the four cells round the shear node of the axes `a` and `b`.
POINTWISE Pack mean_round_edge(Site site, int column, int a, int b) {
  const int along_a = stride_along(site, a), along_b = stride_along(site, b);
  return (Scalar)1 / 4 *
         ((property(site, column, 0) + property(site, column, along_a)) +
          (property(site, column, along_b) + property(site, column, along_a + along_b)));
}

/// sigma_ab, for a < b. The harmonic mean of mu vanishes beside a fluid (Moczo et al. 2002, BSSA 92, 3042-3066).
POINTWISE void advance_shear_stress(Site site, Relaxation relaxation, int a, int b) {
  const int array = STRESS_XY + a + b - 1;
  const Stencil vb = stencil(site, VELOCITY_X + b, a, FACE), va = stencil(site, VELOCITY_X + a, b, FACE);
  const Stress stress = load_stress(site, array);
  const Pack mu = reciprocals(mean_round_edge(site, S_COMPLIANCE, a, b));
  const Pack tau = site.traits & LOSSY ? mean_round_edge(site, S_TAU, a, b) : spread(0);
  const Pack kept = kept_at(site, property(site, IS_LIVE, 0), 1 << a | 1 << b);

  const Pack elastic = mu * (difference(site, vb, a, FACE, b - a) + difference(site, va, b, FACE, 3 + a - b));
  advance_stress(site, relaxation, array, stress, elastic, tau * elastic, kept);
}

POINTWISE void advance_stresses(Site site, Relaxation relaxation) {
  advance_normal_stresses(site, relaxation);
  if (!site.is_solid) return;
  advance_shear_stress(site, relaxation, 0, 1);
  advance_shear_stress(site, relaxation, 0, 2);
  advance_shear_stress(site, relaxation, 1, 2);
}

/// The velocity along the axis `a`, one step on.
POINTWISE Pack next_velocity(Site site, int a) {
  const int b = (a + 1) % 3, c = (a + 2) % 3;
  const Pack velocity = load(array_at(site, VELOCITY_X + a));
  Stencil normal = stencil(site, STRESS_ZZ, a, FACE);
  Pack force = spread(0);
  if (site.is_solid) {
    if (a != 2) {
      const Stencil excess = stencil(site, EXCESS_XX + a, a, FACE);
      const Stencil sum = {normal.a + excess.a, normal.b + excess.b, normal.c + excess.c, normal.d + excess.d};
      normal = sum;
    }
    const Stencil ab = stencil(site, STRESS_XY + a + b - 1, b, CENTRE);
    const Stencil ac = stencil(site, STRESS_XY + a + c - 1, c, CENTRE);
    force = difference(site, ab, b, CENTRE, 2) + difference(site, ac, c, CENTRE, 1);
  }
  force = force + difference(site, normal, a, FACE, 0);

  const Pack own = property(site, BUOYANCY, 0);
  const Pack buoyancy = own + property(site, BLEND, 0) * (property(site, BUOYANCY, stride_along(site, a)) - own);
  return kept_at(site, property(site, IS_LIVE, 0), 1 << a) * (velocity + buoyancy * force);
}

POINTWISE void advance_velocities(Site site) {
  const Pack vx = next_velocity(site, 0), vy = next_velocity(site, 1), vz = next_velocity(site, 2);
  store(array_at(site, VELOCITY_X), vx);
  store(array_at(site, VELOCITY_Y), vy);
  store(array_at(site, VELOCITY_Z), vz);
}
