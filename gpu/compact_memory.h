// How a GPU stores a point's memory variables, which would otherwise be a third of all its traffic. The host reads
// this file too.
//
// A solid's 15 values are 16-bit fractions of a scale, and the scale's upper half fills the two records. Rounding
// errs by 2e-5 of the largest value in a step, and the memory is only about 1 / Q of the stress, so the stress keeps
// single precision. All zeros are a state of rest. A fluid's two values stay as they are, in one record.

#define MEMORY_ROWS(medium) ((medium) == FLUID ? 1 : 2)

typedef struct {
  float word[8];
} CompactMemory;

POINTWISE PointMemory expanded(Medium medium, CompactMemory stored) {
  PointMemory memory = {{stored.word[0], stored.word[1]}};
  if (medium == FLUID) return memory;
  const float unit = BITS_FLOAT(FLOAT_BITS(stored.word[7]) & 0xFFFF0000U) * (1.0F / 32767);
  UNROLL for (int m = 0; m < 15; ++m) {
    memory.value[m] = unit * (float)(short)(FLOAT_BITS(stored.word[m / 2]) >> 16 * (m % 2));
  }
  return memory;
}

POINTWISE CompactMemory compacted(Medium medium, PointMemory memory) {
  CompactMemory stored = {{memory.value[0], memory.value[1]}};
  if (medium == FLUID) return stored;
  float largest = 1e-32F;
  UNROLL for (int m = 0; m < 15; ++m) largest = fmax(largest, fabs(memory.value[m]));
  const unsigned int scale = (FLOAT_BITS(largest) + 0xFFFFU) & 0xFFFF0000U;  // rounded up
  const float units = 32767 * reciprocal(BITS_FLOAT(scale));
  // Adding 1.5 x 2^23 leaves the nearest integer in the lowest bits.
  UNROLL for (int w = 0; w < 8; ++w) {
    const unsigned int low = FLOAT_BITS(units * memory.value[2 * w] + 12582912.0F) & 0xFFFFU;
    stored.word[w] =
        BITS_FLOAT(low | (w < 7 ? FLOAT_BITS(units * memory.value[2 * w + 1] + 12582912.0F) << 16 : scale));
  }
  return stored;
}
