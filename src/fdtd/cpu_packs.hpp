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

#define PREFETCH(address) __builtin_prefetch(address, 0, 2)

/// Not inlined: a solid asks for twenty of these, which would crowd the rest out of the instruction cache.
__attribute__((noinline, pure)) Pack gather(const Scalar* column, const int* labels) {
  return [&]<std::size_t... lane>(std::index_sequence<lane...>) {
    return Pack{column[labels[lane]]...};
  }(std::make_index_sequence<LANES>());
}

/// A column that fits into a vector is permuted, in one instruction. The table has room for that load.
POINTWISE Pack look_up(const Scalar* column, [[maybe_unused]] int rows, const int* labels) {
#ifndef __clang__
  typedef int Labels __attribute__((vector_size(LANES * sizeof(int)), aligned(sizeof(int))));
  using Indices = decltype(Pack{} < Pack{});
  if (rows <= LANES) {
    return __builtin_shuffle(load(column), __builtin_convertvector(*reinterpret_cast<const Labels*>(labels), Indices));
  }
#endif
  return gather(column, labels);
}

#define KERNEL_FOR_FLUIDS KERNEL
#define KERNEL_FOR_SOLIDS KERNEL

#define FOR_EACH_PACK(t, cell, count, first_pack) \
  FOR_EACH (t, count)                             \
    for (int cell = 0; cell < TILE_CELLS; cell += LANES)
