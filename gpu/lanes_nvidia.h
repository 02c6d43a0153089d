// gpu/lanes_portable.h for NVIDIA's GPUs, under CUDA and OpenCL alike. An element is a warp, which trades values by
// shuffles and needs no barrier. NVIDIA_GENERATION is the major compute capability.

enum { ELEMENT_LANES = 32, ELEMENTS_IN_GROUP = 4 };

#define BOARD_SIZE 1
POINTWISE void post(LOCAL float* board, int lane, float value) {}
#define finish_posting()
POINTWISE float read_posted(LOCAL const float* board, float own, int lane) {
  float value;
  asm volatile("shfl.sync.idx.b32 %0, %1, %2, 31, 0x1ffffff;" : "=f"(value) : "f"(own), "r"(lane));
  return value;
}

#define STAGE_SIZE(count) ((count) > 0 ? (count) : 1)
POINTWISE void start_staging(LOCAL float4* stage, GLOBAL const float4* records, int count, int lane, bool reused) {
  UNROLL for (int first = 0; first < count; first += 25) {
    if (first + lane >= count) continue;
#if NVIDIA_GENERATION >= 8
    const unsigned to = SHARED_ADDRESS(stage + first + lane);
    if (reused)
      asm volatile("cp.async.ca.shared.global [%0], [%1], 16;" ::"r"(to), "l"(records + first + lane) : "memory");
    if (!reused)
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(records + first + lane) : "memory");
#else
    stage[first + lane] = records[first + lane];
#endif
  }
}
POINTWISE void finish_staging(void) {
#if NVIDIA_GENERATION >= 8
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  asm volatile("bar.warp.sync 0x1ffffff;" ::: "memory");
}
/// Read anew each time. The compiler would rather keep what every level needs, and then runs out of registers.
POINTWISE float4 read_staged(LOCAL const float4* stage, GLOBAL const float4* records, int index) {
  float x, y, z, w;
  asm volatile("ld.volatile.shared.v4.f32 {%0, %1, %2, %3}, [%4];"
               : "=f"(x), "=f"(y), "=f"(z), "=f"(w)
               : "r"(SHARED_ADDRESS(stage + index)));
  return FLOAT4(x, y, z, w);
}

POINTWISE void prefetch_line(GLOBAL const void* address) { asm volatile("prefetch.global.L2 [%0];" ::"l"(address)); }
POINTWISE void store_streaming(GLOBAL float4* to, float x, float y, float z, float w) {
  asm volatile("st.global.cs.v4.f32 [%0], {%1, %2, %3, %4};" ::"l"(to), "f"(x), "f"(y), "f"(z), "f"(w));
}

POINTWISE void add_atomically(GLOBAL float4* to, float x, float y, float z) {
#if NVIDIA_GENERATION >= 9
  asm volatile("red.global.add.v4.f32 [%0], {%1, %2, %3, %4};" ::"l"(to), "f"(x), "f"(y), "f"(z), "f"(0.0F));
#else
  asm volatile("red.global.add.f32 [%0], %1; red.global.add.f32 [%0+4], %2; red.global.add.f32 [%0+8], %3;" ::"l"(to),
               "f"(x), "f"(y), "f"(z));
#endif
}

#if NVIDIA_GENERATION >= 9 && defined(__CUDACC__)
POINTWISE void allow_next_kernel(void) { asm volatile("griddepcontrol.launch_dependents;"); }
POINTWISE void outlast_previous_kernel(void) { asm volatile("griddepcontrol.wait;"); }
#else
POINTWISE void allow_next_kernel(void) {}
POINTWISE void outlast_previous_kernel(void) {}
#endif
