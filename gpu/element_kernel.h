// The element forces on a GPU, for one MEDIUM and one number of LEVELS. physics/kernel_list.hpp describes the dialect;
// the two preludes define the other words in capitals.
//
// A thread holds one vertical line of points in registers, so 25 threads make an element. Geometry is rebuilt from the
// shape, no strain or acceleration is stored, and the forces go straight into the momentum.

/// This thread's row of the derivative matrix, and the lanes that it applies to, from the diagonal on.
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

ELEMENT_KERNEL void element_forces(int count, ElementLayout layout, StepConstants step, GLOBAL const float4* table,
                                   GLOBAL const int* points, GLOBAL const float4* shapes, GLOBAL const int* blocks,
                                   GLOBAL const float4* materials, GLOBAL const float* defects, GLOBAL float4* memory,
                                   GLOBAL const float4* RESTRICT displacement, GLOBAL float4* momentum) {
  enum { PARTS = COMPONENTS(MEDIUM), ROWS = MATERIAL_ROWS(MEDIUM), MEMORY_ROWS = (MEMORY_VALUES(MEDIUM) + 3) / 4 };
  constexpr int LANES = (VARIANT & 3) == 0 ? 25 : 32, PER = 128 / LANES;
  constexpr bool SHUF = (VARIANT & 3) == 2;
  __shared__ float sh_u[SHUF ? 1 : LEVELS][PARTS][SHUF ? 1 : 128], sh_f[SHUF ? 1 : LEVELS][2][PARTS][SHUF ? 1 : 128];
  asm volatile("griddepcontrol.launch_dependents;");
  const int lane = LOCAL_INDEX % LANES, i = lane % 5, j = lane / 5, base = LOCAL_INDEX - lane;
  if (lane >= 25) return;
  const int wanted = GROUP_INDEX * PER + LOCAL_INDEX / LANES;
  const bool active = wanted < count;
  const size_t element = active ? wanted : count - 1;
  points += element * (25 * LEVELS) + lane;
  shapes += element * SHAPE_RECORDS;

  int number[LEVELS];
  UNROLL for (int k = 0; k < LEVELS; ++k) number[k] = STREAM_LOAD(points + 25 * k);
  const size_t block = blocks[element];
  const int area = layout.side * layout.side, margin = (5 - layout.side) / 2;
  const int memory_records = area * layout.memory_levels * MEMORY_ROWS;
  memory += element * memory_records;
  materials += block * (25 * LEVELS * ROWS);
  for (int r = 8 * lane; r < memory_records; r += 200) PREFETCH(memory + r);
  for (int r = 8 * lane; r < 25 * LEVELS * ROWS; r += 200) PREFETCH(materials + r);
  if ((VARIANT & 4) && wanted + 3000 < count) {
    if (lane < 4) PREFETCH(points + 3000 * 25 * LEVELS + 31 * lane);
    else if (lane < 7) PREFETCH(shapes + 3000 * SHAPE_RECORDS + 8 * (lane - 4));
    else if (lane == 7) PREFETCH(blocks + element + 3000);
  }
  const bool line_remembers = i >= margin && i < 5 - margin && j >= margin && j < 5 - margin && active;
  const int slot = (j - margin) * layout.side + i - margin;
  defects += block * area * layout.memory_levels;

  float u[LEVELS][3], force[LEVELS][3];
  UNROLL for (int k = 0; k < LEVELS; ++k) {
    const float4 record = displacement[number[k]];
    u[k][0] = record.x, u[k][1] = record.y, u[k][2] = record.z;
    force[k][0] = force[k][1] = force[k][2] = 0;
    if (VARIANT & 8) PREFETCH(momentum + number[k]);
  }

  ElementShape shape;
  UNROLL for (int m = 0; m < SHAPE_RECORDS; ++m) {
    const float4 record = shapes[m];
    shape.coefficient[m] = make_vector(record.x, record.y, record.z);
  }
  const Relaxation relaxation = relaxation_of(step, make_vector(shapes[0].w, shapes[1].w, shapes[2].w));
  PointState state;
  state.line = line_through(shape, table[2 * i + 1].y, table[2 * j + 1].y);
  const Stencil along_xi = stencil_at(table, i, SHUF ? lane : LOCAL_INDEX, 1), along_eta = stencil_at(table, j, SHUF ? lane : LOCAL_INDEX, 5);
  auto sync = [] { if (LANES == 32) __syncwarp(0x1ffffff); else __syncthreads(); };
  if (!SHUF) {
    UNROLL for (int k = 0; k < LEVELS; ++k) UNROLL for (int c = 0; c < PARTS; ++c) sh_u[k][c][LOCAL_INDEX] = u[k][c];
    sync();
  }

  UNROLL for (int k = 0; k < LEVELS; ++k) {
    const int level = k - layout.first_level;
    const bool remembers = line_remembers && level >= 0 && level < layout.memory_levels;
    GLOBAL float4* own_memory = memory + level * MEMORY_ROWS * area + slot;
    UNROLL for (int r = 0; r < ROWS; ++r) {
      const float4 row = materials[(k * ROWS + r) * 25 + lane];
      state.material.value[4 * r] = row.x, state.material.value[4 * r + 1] = row.y;
      state.material.value[4 * r + 2] = row.z, state.material.value[4 * r + 3] = row.w;
    }
    if (remembers) {
      UNROLL for (int r = 0; r < MEMORY_ROWS; ++r) {
        const float4 row = STREAM_LOAD(own_memory + r * area);
        state.memory.value[4 * r] = row.x, state.memory.value[4 * r + 1] = row.y, state.memory.value[4 * r + 2] = row.z;
        if (r < 3) state.memory.value[4 * r + 3] = row.w;
      }
      if (MEDIUM != FLUID) state.defect = defects[level * area + slot];
    }

    float slope[3][3] = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    UNROLL for (int c = 0; c < PARTS; ++c) {
      slope[0][c] = along_xi.weight[0] * u[k][c], slope[1][c] = along_eta.weight[0] * u[k][c];
      slope[2][c] = layout.derivative[k][0] * u[0][c];
      UNROLL for (int m = 1; m < 5; ++m) {
        slope[0][c] += along_xi.weight[m] * (SHUF ? __shfl_sync(0x1ffffff, u[k][c], along_xi.lane[m]) : sh_u[k][c][along_xi.lane[m]]);
        slope[1][c] += along_eta.weight[m] * (SHUF ? __shfl_sync(0x1ffffff, u[k][c], along_eta.lane[m]) : sh_u[k][c][along_eta.lane[m]]);
      }
      UNROLL for (int l = 1; l < LEVELS; ++l) slope[2][c] += layout.derivative[k][l] * u[l][c];
    }
    state.zeta = layout.points[k];
    state.field = make_vector(u[k][0], u[k][1], u[k][2]);
    state.derivatives.xi = make_vector(slope[0][0], slope[0][1], slope[0][2]);
    state.derivatives.eta = make_vector(slope[1][0], slope[1][1], slope[1][2]);
    state.derivatives.zeta = make_vector(slope[2][0], slope[2][1], slope[2][2]);
    const PointResponse response = respond(MEDIUM, remembers, state, relaxation, step);

    if (remembers) {
      UNROLL for (int r = 0; r < MEMORY_ROWS; ++r) {
        STREAM_STORE(own_memory + r * area, FLOAT4(response.memory.value[4 * r], response.memory.value[4 * r + 1],
                                                   response.memory.value[4 * r + 2],
                                                   r < 3 ? response.memory.value[4 * r + 3] : 0));
      }
    }
    // Summation by parts: the weighted transpose of the derivative matrix is its negative, but for the diagonal.
    const float flux[4][3] = {{response.flux.xi.x, response.flux.xi.y, response.flux.xi.z},
                              {response.flux.eta.x, response.flux.eta.y, response.flux.eta.z},
                              {response.flux.zeta.x, response.flux.zeta.y, response.flux.zeta.z},
                              {response.body.x, response.body.y, response.body.z}};
    UNROLL for (int c = 0; c < PARTS; ++c) {
      force[k][c] -= flux[3][c] + along_xi.weight[0] * flux[0][c] + along_eta.weight[0] * flux[1][c];
      if (SHUF) {
        UNROLL for (int m = 1; m < 5; ++m) {
          force[k][c] += along_xi.weight[m] * __shfl_sync(0x1ffffff, flux[0][c], along_xi.lane[m]);
          force[k][c] += along_eta.weight[m] * __shfl_sync(0x1ffffff, flux[1][c], along_eta.lane[m]);
        }
      } else {
        sh_f[k][0][c][LOCAL_INDEX] = flux[0][c], sh_f[k][1][c][LOCAL_INDEX] = flux[1][c];
      }
      UNROLL for (int l = 0; l < LEVELS; ++l) {
        if (l != k) force[l][c] += layout.derivative[l][k] * flux[2][c];
        else if (k == 0 || k == LEVELS - 1) force[l][c] -= layout.derivative[l][k] * flux[2][c];
      }
    }
  }
  if (!SHUF) sync();
  const float line_weight = table[2 * i + 1].z * table[2 * j + 1].z;
  UNROLL for (int k = 0; k < LEVELS; ++k) {
    if (!SHUF) {
      UNROLL for (int c = 0; c < PARTS; ++c) UNROLL for (int m = 1; m < 5; ++m) {
        force[k][c] += along_xi.weight[m] * sh_f[k][0][c][along_xi.lane[m]];
        force[k][c] += along_eta.weight[m] * sh_f[k][1][c][along_eta.lane[m]];
      }
    }
    const float weight = line_weight * layout.weights[k];
    if (active) add_atomically(momentum + number[k], weight * force[k][0], weight * force[k][1], weight * force[k][2]);
  }
  if (GROUP_INDEX == gridDim.x - 1) asm volatile("griddepcontrol.wait;");
}
