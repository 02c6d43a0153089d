// What the host and the kernels of the finite differences agree on; runtime/kernel_library.hpp describes the dialect.

/// The arrays that are stored for every cell, with the last index fastest. The normal stresses are kept as sigma_zz and
/// what the other two exceed it by, so that a fluid touches only the arrays up to STRESS_ZZ. DILATATION is the sum of
/// h div v over the steps [m/s].
enum {
  VELOCITY_X,
  VELOCITY_Y,
  VELOCITY_Z,
  DILATATION,
  STRESS_ZZ,
  EXCESS_XX,
  EXCESS_YY,
  STRESS_XY,
  STRESS_XZ,
  STRESS_YZ,
  ARRAYS
};

/// The columns of the table of materials. Buoyancy and moduli carry a factor dt / h.
enum {
  BUOYANCY,      ///< 1 / rho
  BLEND,         ///< The next cell's share in the buoyancy of the face between them.
  IS_LIVE,       ///< 0 in a reflector, else 1.
  P_MODULUS,     ///< M = lambda + 2 mu, relaxed.
  P_DEFECT,      ///< M tau_p
  S_MODULUS,     ///< mu, relaxed.
  S_COMPLIANCE,  ///< 1 / mu: infinite in a fluid.
  S_TAU,
  MATERIAL_COLUMNS
};

/// The columns of the table that stands for the boundaries; edges.hpp explains them. WEIGHTS is the first of four.
enum { WEIGHTS, LAYER_DECAY = 4, LAYER_GAIN, KEPT, EDGE_COLUMNS };

/// Where a node lies along an axis: at its cell's centre, or half a cell further.
enum { CENTRE, FACE };

enum { TILE_X = 4, TILE_Y = 4, TILE_Z = 32, TILE_CELLS = TILE_X * TILE_Y * TILE_Z };
enum { GPU_PACK_BYTES = 16, MOST_GPU_THREADS = 256 };

/// A tile's traits. Bit `axis` says that it needs the table of edges along that axis.
enum { ANY_EDGE = 7, LOSSY = 8 };
enum { MIXED = -1 };

/// A box of cells that take the same path through a half step.
typedef struct {
  int i, j, k;  ///< Its first cell, among those of this rank.
  int label;    ///< The row of the table for all cells that it depends on, or MIXED.
  int traits;
  /// Its first array in the pool, of TILE_CELLS values each: the layer's memory for every derivative along an edge's
  /// axis, and then, if it is lossy, a memory variable for every stress.
  int slot;
} Tile;

/// Distances in values.
typedef struct {
  long array;                 ///< From one array of the fields to the next.
  long fields, labels, pool;  ///< To where each buffer has the first cell, of one copy of a superposition.
  int plane, row;             ///< From one i to the next, and one j.
  int materials, edges;       ///< From one column of that table to the next.
  long first_pack;            ///< Of a launch on a GPU.
} Strides;

/// How to find a field among the arrays: as the sum of one or two of them, over all copies.
typedef struct {
  long first, second;  ///< Where each has its first cell. `second` is negative if there is none.
  long copy;           ///< From one copy to the next.
  long copies;
} Reading;
