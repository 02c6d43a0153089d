// How a GPU stores memory variables and materials, which as floats would be half of all its traffic. The host reads
// this file too.

/// Number `index` of the 16-bit integers in some words.
POINTWISE float short_of(const float* words, int index) {
#ifdef NVIDIA_GENERATION  // its compiler would shift first
  float lower, upper;
  asm("{.reg .s16 l, u; mov.b32 {l, u}, %2; cvt.rn.f32.s16 %0, l; cvt.rn.f32.s16 %1, u;}"
      : "=f"(lower), "=f"(upper)
      : "r"(FLOAT_BITS(words[index / 2])));
  return index % 2 == 0 ? lower : upper;
#else
  return (float)(short)(FLOAT_BITS(words[index / 2]) >> 16 * (index % 2));
#endif
}

// A block of material starts with records [row][1 + LEVELS]: the unit of each of the row's values, and their middles on
// each level. A point's row is then four 16-bit counts of units, and record [(level ROWS + row) / 2][25] holds two of
// those. Moduli that vary by 10% across an element err by less than 1e-6, and those that do not are exact.
#define MATERIAL_HEAD(medium, levels) (MATERIAL_ROWS(medium) * (1 + (levels)))
#define MATERIAL_RECORDS(medium, levels) \
  (MATERIAL_HEAD(medium, levels) + 25 * (((levels) * MATERIAL_ROWS(medium) + 1) / 2))

/// The first or the second row that `record` holds.
POINTWISE float4 material_row(float4 unit, float4 middle, float4 record, int half_taken) {
  const float words[2] = {half_taken ? record.z : record.x, half_taken ? record.w : record.y};
  return FLOAT4(middle.x + unit.x * short_of(words, 0), middle.y + unit.y * short_of(words, 1),
                middle.z + unit.z * short_of(words, 2), middle.w + unit.w * short_of(words, 3));
}

// A solid's 15 memory variables are 16-bit fractions of a scale, and the scale's upper half fills the two records.
// Rounding errs by 2e-5 of the largest value in a step, and the memory is only about 1 / Q of the stress. All zeros are
// a state of rest. A fluid's two values stay as they are, and two levels share a record.
#define MEMORY_WORDS(medium) ((medium) == FLUID ? 2 : 8)
#define MEMORY_LAYERS(medium, levels) (((levels) * MEMORY_WORDS(medium) + 3) / 4)

typedef struct {
  float word[8];
} CompactMemory;

POINTWISE PointMemory expanded(Medium medium, CompactMemory stored) {
  PointMemory memory = {{stored.word[0], stored.word[1]}};
  if (medium == FLUID) return memory;
  const float unit = BITS_FLOAT(FLOAT_BITS(stored.word[7]) & 0xFFFF0000U) * (1.0F / 32767);
  UNROLL for (int m = 0; m < 15; ++m) memory.value[m] = unit * short_of(stored.word, m);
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
