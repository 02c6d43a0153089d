// The kernels that sweep the grid. FOR_EACH_PACK(t, cell, ...) gives each pack of each tile `t`, by the number of its
// first cell in that tile. Fluid and solid tiles have kernels of their own, because a fluid needs far fewer registers.

#define SWEEP_PARAMETERS                                                                                         \
  int count, GLOBAL const Tile *tiles, Strides strides, GLOBAL Scalar *fields, GLOBAL Scalar *pool,              \
      GLOBAL const int *labels, GLOBAL const Scalar *materials, GLOBAL const Scalar *edges, Scalar memory_decay, \
      Scalar memory_gain

POINTWISE void advance_pack(Site site, Relaxation relaxation, bool is_stress) {
  if (is_stress) {
    advance_stresses(site, relaxation);
  } else {
    advance_velocities(site);
  }
}

/// From the place of a slab's first cell, to a cell of a tile.
POINTWISE Site site_in(Tile tile, int cell, Site site) {
  site.i = tile.i + cell / (TILE_Y * TILE_Z);
  site.j = tile.j + cell / TILE_Z % TILE_Y;
  site.k = tile.k + cell % TILE_Z;
  const int offset = site.i * site.strides.plane + site.j * site.strides.row + site.k;
  site.fields += offset;
  site.labels += offset;
  site.pool += (long)tile.slot * TILE_CELLS + cell;
  site.label = tile.label;
  site.traits = tile.traits;
  return site;
}

#ifdef PREFETCH
/// Done for every pack of a tile, this asks for all that the tile will touch. Its rows are too short and too many for a
/// CPU to foresee them by itself.
POINTWISE void announce(Site site, bool is_stress) {
  const int velocities = 1 << VELOCITY_X | 1 << VELOCITY_Y | 1 << VELOCITY_Z;
  const int differenced_along_x = is_stress ? (site.is_solid ? velocities : 1 << VELOCITY_X)
                                            : 1 << STRESS_ZZ | 1 << EXCESS_XX | 1 << STRESS_XY | 1 << STRESS_XZ;
  const int differenced_along_y = is_stress ? (site.is_solid ? velocities : 1 << VELOCITY_Y)
                                            : 1 << STRESS_ZZ | 1 << EXCESS_YY | 1 << STRESS_XY | 1 << STRESS_YZ;
  UNROLL for (int array = 0; array < ARRAYS; ++array) {
    if ((array == DILATATION && !is_stress) || (array > STRESS_ZZ && !site.is_solid)) continue;
    const int sideways = (differenced_along_x >> array & 1) * 2 * site.strides.plane;
    PREFETCH(array_at(site, array) + sideways);
    if (differenced_along_x >> array & 1) PREFETCH(array_at(site, array) - sideways);
    if (differenced_along_y >> array & 1) PREFETCH(array_at(site, array) + 2 * site.strides.row);
  }
  if (site.label == MIXED) PREFETCH(site.labels);
  GLOBAL const Scalar* end = pooled(site, 3, site.traits & LOSSY ? (site.is_solid ? 6 : 1) : 0);
  for (GLOBAL const Scalar* own = site.pool; own < end; own += TILE_CELLS) PREFETCH(own);
}
#endif

POINTWISE void sweep(SWEEP_PARAMETERS, bool is_solid, bool is_stress) {
  const Relaxation relaxation = {memory_decay, memory_gain};
  const Site origin = {
      fields + strides.fields, pool + strides.pool, labels + strides.labels, materials, edges, strides, is_solid};
  FOR_EACH_PACK(t, cell, count, strides.first_pack) {
#ifdef PREFETCH
    if (t + 1 < count) announce(site_in(tiles[t + 1], cell, origin), is_stress);
#endif
    Site site = site_in(tiles[t], cell, origin);
    // Most tiles are plain. Their copy of the code has no branches, so that all its loads start together.
    if (site.label != MIXED && (site.traits & ANY_EDGE) == 0) {
      site.traits &= LOSSY;
      advance_pack(site, relaxation, is_stress);
    } else {
      advance_pack(site, relaxation, is_stress);
    }
  }
}

#define SWEEP(is_solid, is_stress) \
  sweep(count, tiles, strides, fields, pool, labels, materials, edges, memory_decay, memory_gain, is_solid, is_stress)

KERNEL_FOR_FLUIDS void fluid_stresses(SWEEP_PARAMETERS) { SWEEP(false, true); }
KERNEL_FOR_SOLIDS void solid_stresses(SWEEP_PARAMETERS) { SWEEP(true, true); }
KERNEL_FOR_FLUIDS void fluid_velocities(SWEEP_PARAMETERS) { SWEEP(false, false); }
KERNEL_FOR_SOLIDS void solid_velocities(SWEEP_PARAMETERS) { SWEEP(true, false); }

/// Adds a field's square to `squares`, and raises `peaks` to it, in the first `cells` cells of the reading.
KERNEL void add_to_maps(int cells, Reading reading, GLOBAL const Scalar* fields, int has_squares,
                        GLOBAL Scalar* squares, int has_peaks, GLOBAL Scalar* peaks) {
  FOR_EACH (pack, cells / LANES) {
    const int cell = pack * LANES;
    const Pack square = has_squares ? load(squares + cell) : spread(0),
               peak = has_peaks ? load(peaks + cell) : spread(0);
    Pack value = spread(0);
    for (int copy = 0; copy < reading.copies; ++copy) {
      value = value + load(fields + copy * reading.copy + reading.first + cell);
      if (reading.second >= 0) value = value + load(fields + copy * reading.copy + reading.second + cell);
    }
    if (has_squares) store(squares + cell, square + value * value);
    if (has_peaks) store(peaks + cell, larger(peak, value));
  }
}
