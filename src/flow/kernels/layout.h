// How the flow solver's arrays are laid out. Radius is the fastest index of each.
//
// The shell is a surface mesh of cells times radial layers, so whatever is irregular is lateral, and the same for a
// whole radial line. A line's rows are the layers' bounds, from the bottom up, and then the layers' middles.
//
//     scalar field   [node][row]
//     vector field   [node][south, east, up][row]
//     pressure       [cell][1, xi, eta, zeta][layer]
//     viscosity      [cell][lateral point][level][layer]
//     shares         [cell][lateral point][component][slot]: what each element adds to its nodes
//
// An element's point number a + 3 b + 9 level lies at (xi, eta, zeta) = (a - 1, b - 1, level - 1).

enum {
  widest_run = 16,      // A kernel may read so many numbers past those that it needs.
  line_room = 1088,     // For the lines that a group solves together.
  dot_width = 64,       // A dot product's partial sums, side by side.
  dot_piece = 4096,     // The numbers that go into them. A Krylov vector is made of whole pieces.
  most_directions = 32  // In a Krylov basis.
};

/// Where a surface node's record has its axes (three unit vectors), whether each component is free (1) or given (0),
/// whether this rank owns the node (1 or 0), and its solid angle.
enum { node_axes = 0, node_freedom = 9, node_ownership = 12, node_area = 13, node_record = 16 };
/// The record of a cell's lateral point: the basis dual to (dn/dxi, dn/deta, n), and its solid angle.
enum { point_duals = 0, point_area = 9, point_record = 10 };
/// The tables of the layers: 1/r and the weight of r² dr at the three levels, and dzeta/dr.
enum { layer_inverse_radius = 0, layer_weight = 3, layer_stretch = 6, layer_tables = 7 };
/// The tables of the viscosity law, each by level and layer; see viscosity.cpp.
enum { law_constant, law_slope, law_activation, law_offset, law_power, law_yield, law_tables };
/// The tables of a line's factors; see multigrid.h.
enum { factor_above, factor_below, factor_middle, factor_link, factor_bound, factor_tables };

typedef struct {
  float coldest, hottest;  ///< The law sees no temperature beyond these.
  float least, most;       ///< Limits of the viscosity.
  float yield_offset;
  int feels_stress, yields_in_series;
} LawLimits;

typedef struct {
  float of[most_directions];
} Coefficients;

POINTWISE int row_count(int layers) { return 2 * layers + 1; }
/// From one line to the next: whole Float4s, for the halo exchange.
POINTWISE int line_stride(int layers) { return (2 * layers + 4) / 4 * 4; }
/// The row of a level of the lowest layer.
POINTWISE int first_row(int layers, int level) { return level == 1 ? layers + 1 : level / 2; }

/// A line of shares is a line of rows, and then the bounds again, as the tops of layers. Unused slots stay zero.
POINTWISE int share_stride(int layers) { return line_stride(layers) + (layers + widest_run + 4) / 4 * 4; }
POINTWISE int first_slot(int layers, int level) {
  return first_row(layers, level) + (level == 2 ? line_stride(layers) : 0);
}

/// From one line of a group to the next: odd, which keeps a GPU's threads in different banks.
POINTWISE int room_stride(int layers) { return (layers + 1) | 1; }
POINTWISE int lines_in_group(int layers) { return layers < 33 ? 32 : line_room / room_stride(layers); }
