/// Between the records of a wavefield and the lanes of vectors, for element_loop.hpp, which includes this after its
/// `Real`.
#pragma once

using Quad = float __attribute__((vector_size(16), may_alias));

POINTWISE const Quad& record(const Float4* field, unsigned point) {
  return *reinterpret_cast<const Quad*>(reinterpret_cast<const char*>(field) + 8UL * point);
}
POINTWISE Quad& record(Float4* field, unsigned point) {
  return *reinterpret_cast<Quad*>(reinterpret_cast<char*>(field) + 8UL * point);
}

// A point's record is four floats. Four vectors of records, transposed within each group of four lanes, are the
// vectors of x, y, z and w, and the other way round.
#if LANES == 4
#define EACH_GROUP(pattern) pattern(0)
POINTWISE Real join(const Float4* field, const unsigned* at) { return record(field, at[0]); }
#elif LANES == 8
#define EACH_GROUP(pattern) pattern(0), pattern(4)
POINTWISE Real join(const Float4* field, const unsigned* at) {
  return __builtin_shufflevector(record(field, at[0]), record(field, at[4]), 0, 1, 2, 3, 4, 5, 6, 7);
}
#else
#define EACH_GROUP(pattern) pattern(0), pattern(4), pattern(8), pattern(12)
POINTWISE Real join(const Float4* field, const unsigned* at) {
  const Real low = _mm512_insertf32x4(_mm512_castps128_ps512(record(field, at[0])), record(field, at[4]), 1);
  return _mm512_insertf32x4(_mm512_insertf32x4(low, record(field, at[8]), 2), record(field, at[12]), 3);
}
#endif
#define LOW_SINGLES(g) g, (g) + LANES, (g) + 1, (g) + LANES + 1
#define HIGH_SINGLES(g) (g) + 2, (g) + LANES + 2, (g) + 3, (g) + LANES + 3
#define LOW_PAIRS(g) g, (g) + 1, (g) + LANES, (g) + LANES + 1
#define HIGH_PAIRS(g) (g) + 2, (g) + 3, (g) + LANES + 2, (g) + LANES + 3
#define SHUFFLE(a, b, pattern) __builtin_shufflevector(a, b, EACH_GROUP(pattern))

POINTWISE void transpose(Real (&v)[4]) {
  const Real a = SHUFFLE(v[0], v[1], LOW_SINGLES), b = SHUFFLE(v[0], v[1], HIGH_SINGLES);
  const Real c = SHUFFLE(v[2], v[3], LOW_SINGLES), d = SHUFFLE(v[2], v[3], HIGH_SINGLES);
  v[0] = SHUFFLE(a, c, LOW_PAIRS), v[1] = SHUFFLE(a, c, HIGH_PAIRS);
  v[2] = SHUFFLE(b, d, LOW_PAIRS), v[3] = SHUFFLE(b, d, HIGH_PAIRS);
}

/// Asks for `vectors` times a `Real`, from the one at `first` on. They may lie past the end of their array.
template <int vectors>
POINTWISE void prefetch(const void* array, std::ptrdiff_t first) {
  const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(array) + first * sizeof(Real);
  UNROLL for (std::size_t byte = 0; byte < vectors * sizeof(Real); byte += 64) {
    __builtin_prefetch(reinterpret_cast<const void*>(start + byte), 0, 2);  // NOLINT(performance-no-int-to-ptr)
  }
}

/// Asks for a row of five points in each lane. The last four mostly lie together, in one or two cache lines.
POINTWISE void prefetch_row(const Float4* field, const unsigned* points) {
  UNROLL for (int lane = 0; lane < LANES; ++lane) {
    prefetch<1>(&record(field, points[LANES + lane]), 0);
    prefetch<1>(&record(field, points[4 * LANES + lane]), 0);
  }
}
