// How the threads of an element work together on any OpenCL 1.2 device. gpu/lanes_nvidia.h does the same faster.

/// Threads for each element, of which 25 work, and elements in a work-group.
enum { ELEMENT_LANES = 25, ELEMENTS_IN_GROUP = 5 };

// A lane posts a value on a board; after `finish_posting` the element's other lanes can read it. Every lane passes its
// own value to `read_posted` as well.
#define BOARD_SIZE 25
POINTWISE void post(LOCAL float* board, int lane, float value) { board[lane] = value; }
#define finish_posting() barrier(CLK_LOCAL_MEM_FENCE)
POINTWISE float read_posted(LOCAL const float* board, float own, int lane) { return board[lane]; }

// An element's lanes may fetch `count` records into a stage while they compute. `reused` says that other
// elements may want the same ones.
#define STAGE_SIZE(count) 1
POINTWISE void start_staging(LOCAL float4* stage, GLOBAL const float4* records, int count, int lane, bool reused) {}
POINTWISE void finish_staging(void) {}
POINTWISE float4 read_staged(LOCAL const float4* stage, GLOBAL const float4* records, int index) {
  return records[index];
}

/// A hint, for which the address need not be valid.
POINTWISE void prefetch_line(GLOBAL const void* address) {}
/// Stores what will not be read again soon.
POINTWISE void store_streaming(GLOBAL float4* to, float x, float y, float z, float w) { *to = FLOAT4(x, y, z, w); }

POINTWISE void add_to_float(volatile GLOBAL int* bits, float value) {
  int seen = *bits, expected;
  do {
    expected = seen;
    seen = atomic_cmpxchg(bits, expected, as_int(as_float(expected) + value));
  } while (seen != expected);
}
POINTWISE void add_atomically(GLOBAL float4* to, float x, float y, float z) {
  if (x != 0) add_to_float((GLOBAL int*)to, x);
  if (y != 0) add_to_float((GLOBAL int*)to + 1, y);
  if (z != 0) add_to_float((GLOBAL int*)to + 2, z);
}

// Element kernels only add to the momentum, so one may start while the one before it drains. It must not end first.
POINTWISE void allow_next_kernel(void) {}
POINTWISE void outlast_previous_kernel(void) {}
