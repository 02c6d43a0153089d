// A GPU's words for scheme.h. A thread takes as many cells as one load of 16 bytes brings: with fewer, not enough bytes
// are on their way at a time to keep the memory busy.

#ifdef DOUBLE_PRECISION
typedef double2 Pack;
#else
typedef float4 Pack;
#endif
enum { LANES = GPU_PACK_BYTES / sizeof(Scalar) };

typedef union {
  Pack pack;
  Scalar lane[LANES];
} Lanes;

#define RETURN_LANES(expression)                                      \
  Lanes result;                                                       \
  UNROLL for (int l = 0; l < LANES; ++l) result.lane[l] = expression; \
  return result.pack

POINTWISE Scalar lane_of(Pack pack, int l) {
  const Lanes lanes = {pack};
  return lanes.lane[l];
}

#ifdef __CUDACC__  // OpenCL's vectors bring their arithmetic with them
POINTWISE Pack operator+(Pack a, Pack b) { RETURN_LANES(lane_of(a, l) + lane_of(b, l)); }
POINTWISE Pack operator-(Pack a, Pack b) { RETURN_LANES(lane_of(a, l) - lane_of(b, l)); }
POINTWISE Pack operator*(Pack a, Pack b) { RETURN_LANES(lane_of(a, l) * lane_of(b, l)); }
POINTWISE Pack operator*(Scalar a, Pack b) { RETURN_LANES(a * lane_of(b, l)); }
#endif

POINTWISE Pack spread(Scalar value) { RETURN_LANES(value); }
POINTWISE Pack reciprocals(Pack a) { RETURN_LANES(reciprocal(lane_of(a, l))); }
POINTWISE Pack larger(Pack a, Pack b) { RETURN_LANES(fmax(lane_of(a, l), lane_of(b, l))); }

POINTWISE Pack load(GLOBAL const Scalar* from) { return *(GLOBAL const Pack*)from; }
POINTWISE void store(GLOBAL Scalar* to, Pack value) { *(GLOBAL Pack*)to = value; }
POINTWISE Pack load_shifted(GLOBAL const Scalar* from, int shift) {
  const Pack aligned = load(from);
  RETURN_LANES(l + shift >= 0 && l + shift < LANES ? lane_of(aligned, l + shift) : from[l + shift]);
}
POINTWISE Pack look_up(GLOBAL const Scalar* column, int rows, GLOBAL const int* labels) {
  RETURN_LANES(column[labels[l]]);
}

#define KERNEL_FOR_FLUIDS GROUP_KERNEL(MOST_GPU_THREADS, 3)
#define KERNEL_FOR_SOLIDS GROUP_KERNEL(MOST_GPU_THREADS, 2)

// Not a loop: a compiler would move the addresses out of one, and hold them all in registers.
#define FOR_EACH_PACK(t, cell, count, first_pack)                                                               \
  const int pack = (int)(first_pack) + GROUP_INDEX * LOCAL_SIZE + LOCAL_INDEX, t = pack / (TILE_CELLS / LANES); \
  const int cell = pack % (TILE_CELLS / LANES) * LANES;                                                         \
  if (t < (count))
