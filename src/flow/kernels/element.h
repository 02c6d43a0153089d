// The triquadratic element whose 27 nodes are also its Gauss-Lobatto quadrature points. Its position is r(zeta) times
// n(xi, eta), the quadratic interpolant of the nodes' directions, so a rigid rotation has no strain at all.

/// The first parameters of every kernel that runs over elements; ShellMesh::on_elements gives them.
#define ELEMENT_PARAMETERS                                                                           \
  int count, int layers, GLOBAL const int *RESTRICT cell_nodes, GLOBAL const float *RESTRICT points, \
      GLOBAL const float *RESTRICT nodes, GLOBAL const float *RESTRICT radial
#define FOR_EACH_ELEMENT(cell, k) FOR_EACH_RUN (cell, k, count, layers)
#define ELEMENT(cell, k) {layers, cell, k, cell_nodes + 9 * cell, points + 9 * point_record * cell, nodes, radial + k}

/// The first parameters of every kernel that runs over nodes; ShellMesh::on_nodes gives them.
#define NODE_PARAMETERS int count, int layers, GLOBAL const float *RESTRICT nodes
#define FOR_EACH_NODE(node, row) FOR_EACH_RUN (node, row, count, row_count(layers))

#define FOR_UNROLLED(i, end) UNROLL for (int i = 0; i < (end); ++i)

/// A run of elements, one above another.
typedef struct {
  int layers, cell, layer;
  GLOBAL const int* corners;
  GLOBAL const float *points, *nodes, *radial;
} Elements;

POINTWISE size_t line_start(int layers, int line) { return (size_t)line * line_stride(layers); }
POINTWISE size_t share_start(int layers, int line) { return (size_t)line * share_stride(layers); }
POINTWISE size_t point_start(Elements e, int p) {
  return ((size_t)e.cell * 27 + p % 9 * 3 + p / 9) * e.layers + e.layer;
}
POINTWISE size_t mode_start(Elements e, int mode) { return ((size_t)e.cell * 4 + mode) * e.layers + e.layer; }

/// From one point to the next along xi, eta or zeta.
POINTWISE int point_step(int axis) { return axis == 0 ? 1 : axis == 1 ? 3 : 9; }
POINTWISE int place_along(int p, int axis) { return p / point_step(axis) % 3; }

/// The slope at node `at` of the parabola that is 1 at node `own`.
POINTWISE float basis_slope(int at, int own) { return (at - 1) * (own == 1 ? -2.0f : 1.0f) + 0.5f * (own - 1); }

/// Differences come first: they are exact, so a stiff body that moves as a whole feels no force from round-off.
POINTWISE Run slope_along(const Run* values, int p, int axis) {
  const int at = place_along(p, axis), step = point_step(axis), first = p - at * step;
  const Run low = values[first + step] - values[first], high = values[first + 2 * step] - values[first + step];
  return at == 0 ? 1.5f * low - 0.5f * high : at == 1 ? 0.5f * (low + high) : 1.5f * high - 0.5f * low;
}

/// The transpose of `slope_along`.
POINTWISE void spread_along(Run* sums, int p, int axis, Run flux) {
  const int at = place_along(p, axis), step = point_step(axis), first = p - at * step;
  FOR_UNROLLED (own, 3) {
    if (at != 1 || own != 1) sums[first + own * step] += basis_slope(at, own) * flux;
  }
}

/// The gradient of xi, eta or zeta at a point is `dual` times `scale`.
POINTWISE float dual(Elements e, int p, int axis, int j) {
  return e.points[p % 9 * point_record + point_duals + 3 * axis + j];
}
POINTWISE float duals_product(Elements e, int p, int a, int b) {
  return dual(e, p, a, 0) * dual(e, p, b, 0) + dual(e, p, a, 1) * dual(e, p, b, 1) +
         dual(e, p, a, 2) * dual(e, p, b, 2);
}
POINTWISE Run scale(Elements e, int p, int axis) {
  return LOAD(e.radial + (axis == 2 ? layer_stretch : layer_inverse_radius + p / 9) * e.layers);
}
POINTWISE Run volume(Elements e, int p) {
  return e.points[p % 9 * point_record + point_area] * LOAD(e.radial + (layer_weight + p / 9) * e.layers);
}

POINTWISE void gradient(Elements e, const Run* values, int p, Run* result) {
  Run slopes[3];
  FOR_UNROLLED (axis, 3) slopes[axis] = slope_along(values, p, axis) * scale(e, p, axis);
  FOR_UNROLLED (j, 3) {
    result[j] = dual(e, p, 0, j) * slopes[0] + dual(e, p, 1, j) * slopes[1] + dual(e, p, 2, j) * slopes[2];
  }
}

/// The rate at which a Cartesian vector crosses xi, eta or zeta.
POINTWISE Run across(Elements e, int p, int axis, Run x, Run y, Run z) {
  return (dual(e, p, axis, 0) * x + dual(e, p, axis, 1) * y + dual(e, p, axis, 2) * z) * scale(e, p, axis);
}

POINTWISE Run at_node(Elements e, GLOBAL const float* field, int components, int component, int p) {
  return LOAD(field + line_start(e.layers, e.corners[p % 9] * components + component) + first_row(e.layers, p / 9) +
              e.layer);
}

/// A vector field at the nodes, as 27 values of x, of y and of z.
POINTWISE void read_cartesian(Elements e, GLOBAL const float* field, Run* values) {
  FOR_UNROLLED (p, 27) {
    GLOBAL const float* axes = e.nodes + e.corners[p % 9] * node_record + node_axes;
    const Run south = at_node(e, field, 3, 0, p), east = at_node(e, field, 3, 1, p), up = at_node(e, field, 3, 2, p);
    FOR_UNROLLED (j, 3) values[27 * j + p] = axes[j] * south + axes[3 + j] * east + axes[6 + j] * up;
  }
}

POINTWISE void write_share(Elements e, GLOBAL float* shares, int components, int component, int p, Run value) {
  STORE(shares + share_start(e.layers, (e.cell * 9 + p % 9) * components + component) + first_slot(e.layers, p / 9) +
            e.layer,
        value, e.layers - e.layer);
}

/// The sum of what the elements of one lateral point add to a run of rows.
POINTWISE Run read_share(GLOBAL const float* shares, int layers, int line, int row) {
  GLOBAL const float* slots = shares + share_start(layers, line) + row;
  return row > layers ? LOAD(slots) : LOAD(slots) + LOAD(slots + line_stride(layers));
}

/// 1 where a component of the velocity is unknown, and 0 where a boundary gives it.
POINTWISE Run freedom(GLOBAL const float* record, GLOBAL const float* free_rows, int layers, int component, int row) {
  return record[node_freedom + component] * LOAD(free_rows + line_start(layers, component) + row);
}
