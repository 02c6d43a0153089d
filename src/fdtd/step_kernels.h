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

POINTWISE void sweep(SWEEP_PARAMETERS, bool is_solid, bool is_stress) {
  const Relaxation relaxation = {memory_decay, memory_gain};
  FOR_EACH_PACK(t, cell, tiles, count, strides.threads) {
    const Tile tile = tiles[t];
    const int i = tile.i + cell / (TILE_Y * TILE_Z), j = tile.j + cell / TILE_Z % TILE_Y, k = tile.k + cell % TILE_Z;
    const int offset = i * strides.plane + j * strides.row + k;
    Site site = {fields + strides.fields + offset,
                 pool + strides.pool + (long)tile.slot * TILE_CELLS + cell,
                 labels + strides.labels + offset,
                 materials,
                 edges,
                 strides,
                 i,
                 j,
                 k,
                 tile.label,
                 tile.traits,
                 is_solid};
    // Most tiles are plain. Their copy of the code has no branches, so that all its loads start together.
    if (tile.label != MIXED && (tile.traits & ANY_EDGE) == 0) {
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
