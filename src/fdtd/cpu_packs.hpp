// A CPU's words for scheme.h: a pack is one of its vectors.

constexpr int LANES = VECTOR_BYTES / sizeof(Scalar);
typedef Scalar Pack __attribute__((vector_size(VECTOR_BYTES)));
typedef Scalar PackInMemory __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(Scalar))));

POINTWISE Pack spread(Scalar value) { return value - Pack{}; }
POINTWISE Pack reciprocals(Pack a) { return 1 / a; }
POINTWISE Pack larger(Pack a, Pack b) { return a > b ? a : b; }

POINTWISE Pack load(const Scalar* from) { return *reinterpret_cast<const PackInMemory*>(from); }
POINTWISE void store(Scalar* to, Pack value) { *reinterpret_cast<PackInMemory*>(to) = value; }
POINTWISE Pack load_shifted(const Scalar* from, int shift) { return load(from + shift); }

/// Not inlined: a solid asks for twenty of these, which would crowd the rest out of the instruction cache.
__attribute__((noinline, pure)) Pack look_up(const Scalar* column, const int* labels) {
  return [&]<std::size_t... lane>(std::index_sequence<lane...>) {
    return Pack{column[long{labels[lane]} * MATERIAL_COLUMNS]...};
  }
  (std::make_index_sequence<LANES>());
}

#define KERNEL_FOR_FLUIDS KERNEL
#define KERNEL_FOR_SOLIDS KERNEL

/// The end of the tiles that share i and j with the one at `first`, or `first` itself unless it begins them.
POINTWISE int end_of_column(const Tile* tiles, int first, int count) {
  const auto shares = [&](int t) { return tiles[t].i == tiles[first].i && tiles[t].j == tiles[first].j; };
  if (first > 0 && shares(first - 1)) return first;
  int end = first + 1;
  while (end < count && shares(end)) ++end;
  return end;
}

// A row goes through all tiles of a column before the next one starts, so that the prefetcher sees long streams.
#define FOR_EACH_PACK(t, cell, tiles, count, threads)                                                            \
  _Pragma("omp for schedule(dynamic, 64) nowait") for (int first = 0; first < (count);                           \
                                                       ++first) for (int row = 0,                                \
                                                                     end = end_of_column(tiles, first, count);   \
                                                                     end > first && row < TILE_CELLS;            \
                                                                     row +=                                      \
                                                                     TILE_Z) for (int t = first; t < end;        \
                                                                                  ++t) for (int cell = row;      \
                                                                                            cell < row + TILE_Z; \
                                                                                            cell += LANES)
