// The element forces on a GPU, for one MEDIUM, one number of LEVELS and one PATTERN of memory.
// runtime/kernel_library.hpp describes the dialect, and gpu/lanes_portable.h the words for working together.
//
// A thread holds one vertical line of points in registers, so 25 threads make an element. Geometry is rebuilt from the
// shape, no strain or acceleration is stored, and the forces go straight into the momentum.

/// A thread's row of the derivative matrix, and the lanes that it applies to, from the diagonal on.
typedef struct {
  float weight[5];
  int lane[5];
} Stencil;

POINTWISE Stencil stencil_at(GLOBAL const float4* table, int position, int lane, int stride) {
  const float4 first = table[2 * position];
  Stencil stencil = {{first.x, first.y, first.z, first.w, table[2 * position + 1].x}, {lane, 0, 0, 0, 0}};
  UNROLL for (int m = 1; m < 5; ++m) stencil.lane[m] = lane + stride * (position + m < 5 ? m : m - 5);
  return stencil;
}

/// Adds the terms of the four other lanes on a line, each of which has posted its `value` on `board`.
POINTWISE float plus_neighbours(float sum, Stencil stencil, LOCAL const float* board, float value) {
  UNROLL for (int m = 1; m < 5; ++m) sum += stencil.weight[m] * read_posted(board, value, stencil.lane[m]);
  return sum;
}

/// Spreads a record over row `row` of an array.
#define UNPACK(record, values, row)                                             \
  {                                                                             \
    const float4 unpacked = (record);                                           \
    (values)[4 * (row)] = unpacked.x, (values)[4 * (row) + 1] = unpacked.y;     \
    (values)[4 * (row) + 2] = unpacked.z, (values)[4 * (row) + 3] = unpacked.w; \
  }

ELEMENT_KERNEL void element_forces(int count, VerticalBasis upward, StepConstants step, GLOBAL const float4* table,
                                   GLOBAL const int* points, GLOBAL const float4* shapes, GLOBAL const int* blocks,
                                   GLOBAL const float4* materials, GLOBAL const float* defects, GLOBAL float4* memory,
                                   GLOBAL const float4* RESTRICT displacement, GLOBAL float4* momentum) {
  enum {
    PARTS = COMPONENTS(MEDIUM),
    ROWS = MATERIAL_ROWS(MEDIUM),
    SIDE = MEMORY_SIDE(PATTERN),
    INSET = (5 - SIDE) / 2,
    MARGIN = MEMORY_MARGIN(PATTERN),
    MEMORY_POINTS = SIDE * SIDE * (LEVELS - 2 * MARGIN),
    MEMORY_RECORDS = SIDE * SIDE * MEMORY_LAYERS(MEDIUM, LEVELS - 2 * MARGIN),
    BLOCK_RECORDS = MATERIAL_RECORDS(MEDIUM, LEVELS),
    AHEAD = 3000  // elements: a little more than a large GPU works on at once
  };
  SHARED float boards[ELEMENTS_IN_GROUP][3][3][BOARD_SIZE];
  SHARED float4 memory_stages[ELEMENTS_IN_GROUP][STAGE_SIZE(MEMORY_RECORDS)];
  SHARED float4 material_stages[ELEMENTS_IN_GROUP][STAGE_SIZE(BLOCK_RECORDS)];
  SHARED int parked_numbers[ELEMENTS_IN_GROUP][25 * LEVELS];
  allow_next_kernel();
  const int member = LOCAL_INDEX / ELEMENT_LANES, lane = LOCAL_INDEX % ELEMENT_LANES, i = lane % 5, j = lane / 5;
  if (ELEMENT_LANES > 25 && lane >= 25) return;
  // The spare threads of the last group repeat the last element, for they have to reach every barrier.
  const int wanted = GROUP_INDEX * ELEMENTS_IN_GROUP + member;
  const bool active = wanted < count;
  const size_t element = active ? wanted : count - 1;
  points += element * (25 * LEVELS) + lane;
  shapes += element * SHAPE_RECORDS;
  memory += element * MEMORY_RECORDS;

  // Ask for everything at once: the kernel is bound by the latency of memory before its bandwidth.
  int number[LEVELS];
  UNROLL for (int k = 0; k < LEVELS; ++k) number[k] = points[25 * k];
  const size_t block = blocks[element];
  start_staging(memory_stages[member], memory, MEMORY_RECORDS, lane, false);
  if (wanted + AHEAD < count) {
    if (lane < LEVELS) prefetch_line(points + AHEAD * 25 * LEVELS + 31 * lane);
    if (lane < 3) prefetch_line(shapes + AHEAD * SHAPE_RECORDS + 8 * lane);
    if (lane == 0) prefetch_line(blocks + element + AHEAD);
  }
  materials += block * BLOCK_RECORDS;
  defects += block * MEMORY_POINTS;
  start_staging(material_stages[member], materials, BLOCK_RECORDS, lane, true);
  if (MEDIUM != FLUID && 32 * lane < MEMORY_POINTS + 31) prefetch_line(defects + 32 * lane);
  // The numbers are not needed again until the end, and registers are short.
  volatile LOCAL int* parked = parked_numbers[member] + lane;
  float u[LEVELS][3], force[LEVELS][3];
  UNROLL for (int k = 0; k < LEVELS; ++k) {
    const float4 record = displacement[number[k]];
    u[k][0] = record.x, u[k][1] = record.y, u[k][2] = record.z;
    force[k][0] = force[k][1] = force[k][2] = 0;
    parked[25 * k] = number[k];
  }

  ElementShape shape;
  UNROLL for (int m = 0; m < SHAPE_RECORDS; ++m) {
    shape.coefficient[m] = make_vector(shapes[m].x, shapes[m].y, shapes[m].z);
  }
  const Relaxation relaxation = relaxation_of(step, make_vector(shapes[0].w, shapes[1].w, shapes[2].w));
  const Line line = line_through(shape, table[2 * i + 1].y, table[2 * j + 1].y);
  const Stencil along_xi = stencil_at(table, i, lane, 1), along_eta = stencil_at(table, j, lane, 5);
  const bool line_remembers = active && i >= INSET && i < 5 - INSET && j >= INSET && j < 5 - INSET;
  const int slot = (j - INSET) * SIDE + i - INSET;
  float remembered[MEMORY_LAYERS(MEDIUM, LEVELS) * 4] = {0};  // only the last few words are ever in use
  finish_staging();

  UNROLL for (int k = 0; k < LEVELS; ++k) {
    const bool remembers = SIDE > 0 && k >= MARGIN && k < LEVELS - MARGIN && line_remembers;
    const float defect = MEDIUM != FLUID && remembers ? defects[(k - MARGIN) * SIDE * SIDE + slot] : 0;
    UNROLL for (int c = 0; c < PARTS; ++c) post(boards[member][0][c], lane, u[k][c]);
    finish_posting();
    float slope[3][3] = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    UNROLL for (int c = 0; c < PARTS; ++c) {
      slope[0][c] = plus_neighbours(along_xi.weight[0] * u[k][c], along_xi, boards[member][0][c], u[k][c]);
      slope[1][c] = plus_neighbours(along_eta.weight[0] * u[k][c], along_eta, boards[member][0][c], u[k][c]);
      slope[2][c] = upward.derivative[k][0] * u[0][c];
      UNROLL for (int l = 1; l < LEVELS; ++l) {
        if (l != k || k == LEVELS - 1) slope[2][c] += upward.derivative[k][l] * u[l][c];  // the inner diagonal is zero
      }
    }
    const Triad derivatives = {{slope[0][0], slope[0][1], slope[0][2]},
                               {slope[1][0], slope[1][1], slope[1][2]},
                               {slope[2][0], slope[2][1], slope[2][2]}};
    const Geometry at = geometry_at(line, upward.points[k]);
    const Deformation deformation = deformation_at(at, derivatives);

    SymTensor added = {0, 0, 0, 0, 0, 0};
    if (remembers) {
      enum { WORDS = MEMORY_WORDS(MEDIUM) };
      const int first = (k - MARGIN) * WORDS, end = first + WORDS;
      UNROLL for (int r = (first + 3) / 4; r < (end + 3) / 4; ++r) {
        UNPACK(read_staged(memory_stages[member], memory, r * SIDE * SIDE + slot), remembered, r);
      }
      CompactMemory stored = {{0}};
      UNROLL for (int w = 0; w < WORDS; ++w) stored.word[w] = remembered[first + w];
      const Recollection next = recollect(MEDIUM, deformation, expanded(MEDIUM, stored), defect, relaxation, step);
      stored = compacted(MEDIUM, next.memory);
      UNROLL for (int w = 0; w < WORDS; ++w) remembered[first + w] = stored.word[w];
      UNROLL for (int r = first / 4; r < (k == LEVELS - MARGIN - 1 ? end + 3 : end) / 4; ++r) {
        store_streaming(memory + r * SIDE * SIDE + slot, remembered[4 * r], remembered[4 * r + 1],
                        remembered[4 * r + 2], remembered[4 * r + 3]);
      }
      added = next.added;
    }
    PointMaterial material;
    UNROLL for (int r = 0; r < ROWS; ++r) {
      const int record = MATERIAL_HEAD(MEDIUM, LEVELS) + (k * ROWS + r) / 2 * 25 + lane, head = r * (1 + LEVELS);
      LOCAL const float4* stage = material_stages[member];
      UNPACK(material_row(read_staged(stage, materials, head), read_staged(stage, materials, head + 1 + k),
                          read_staged(stage, materials, record), (k * ROWS + r) % 2),
             material.value, r);
    }
    const PointResponse response =
        respond(MEDIUM, at, make_vector(u[k][0], u[k][1], u[k][2]), deformation, material, added);
    const Triad fluxes = flux_of(at, response.stress);

    // Summation by parts: the weighted transpose of the derivative matrix is its negative, but for the diagonal.
    const float flux[4][3] = {{fluxes.xi.x, fluxes.xi.y, fluxes.xi.z},
                              {fluxes.eta.x, fluxes.eta.y, fluxes.eta.z},
                              {fluxes.zeta.x, fluxes.zeta.y, fluxes.zeta.z},
                              {response.body.x, response.body.y, response.body.z}};
    UNROLL for (int c = 0; c < PARTS; ++c) {
      post(boards[member][1][c], lane, flux[0][c]);
      post(boards[member][2][c], lane, flux[1][c]);
    }
    finish_posting();
    UNROLL for (int c = 0; c < PARTS; ++c) {
      float sum = force[k][c] - flux[3][c] - along_xi.weight[0] * flux[0][c] - along_eta.weight[0] * flux[1][c];
      sum = plus_neighbours(sum, along_xi, boards[member][1][c], flux[0][c]);
      force[k][c] = plus_neighbours(sum, along_eta, boards[member][2][c], flux[1][c]);
      UNROLL for (int l = 0; l < LEVELS; ++l) {
        if (l != k) force[l][c] += upward.derivative[l][k] * flux[2][c];
      }
      if (k == 0 || k == LEVELS - 1) force[k][c] -= upward.derivative[k][k] * flux[2][c];
    }
  }

  const float line_weight = table[2 * i + 1].z * table[2 * j + 1].z;
  UNROLL for (int k = 0; k < LEVELS; ++k) {
    const float weight = line_weight * upward.weights[k];
    if (active)
      add_atomically(momentum + parked[25 * k], weight * force[k][0], weight * force[k][1], weight * force[k][2]);
  }
  if (wanted == count - 1) outlast_previous_kernel();
}
