// Sums and combinations of whole fields.

/// This rank's part of a field of so many components, from the elements' shares.
KERNEL void gather_shares(int count, int layers, int components, GLOBAL const int* RESTRICT starts,
                          GLOBAL const int* RESTRICT sharers, GLOBAL const float* RESTRICT shares,
                          GLOBAL float* RESTRICT field) {
  FOR_EACH_RUN (line, row, count, row_count(layers)) {
    const int node = line / components;
    Run sum = filled(0);
    for (int s = starts[node]; s < starts[node + 1]; ++s) {
      sum += read_share(shares, layers, components * (sharers[s] - node) + line, row);
    }
    STORE(field + line_start(layers, line) + row, sum, row_count(layers) - row);
  }
}

/// Each line of `to` is the sum, or the maximum, of `size` of the `lines` of `from`.
KERNEL void fold_lines(int count, int length, int lines, int size, int takes_maximum, GLOBAL const float* RESTRICT from,
                       GLOBAL float* RESTRICT to) {
  FOR_EACH_RUN (piece, k, count, length) {
    const int end = (piece + 1) * size < lines ? (piece + 1) * size : lines;
    Run result = filled(0);
    for (int line = piece * size; line < end; ++line) {
      const Run value = LOAD(from + (size_t)line * length + k);
      result = takes_maximum ? larger(result, value) : result + value;
    }
    STORE(to + (size_t)piece * length + k, result, length - k);
  }
}

#define FOR_NODES_OF_PIECE(node, piece) for (int node = piece * size; node < total && node < (piece + 1) * size; ++node)

/// For each piece of `size` nodes and each row, the sum of a scalar field over the nodes that this rank owns.
KERNEL void sum_scalar(NODE_PARAMETERS, int total, int size, int times_area, GLOBAL const float* RESTRICT field,
                       GLOBAL float* RESTRICT sums) {
  FOR_EACH_NODE (piece, row) {
    Run sum = filled(0);
    FOR_NODES_OF_PIECE (node, piece) {
      GLOBAL const float* record = nodes + node * node_record;
      sum +=
          record[node_ownership] * (times_area ? record[node_area] : 1) * LOAD(field + line_start(layers, node) + row);
    }
    STORE(sums + piece * row_count(layers) + row, sum, row_count(layers) - row);
  }
}

/// Likewise, of the scalar product of two vector fields.
KERNEL void sum_products(NODE_PARAMETERS, int total, int size, int times_area, GLOBAL const float* first,
                         GLOBAL const float* second, GLOBAL float* RESTRICT sums) {
  FOR_EACH_NODE (piece, row) {
    Run sum = filled(0);
    FOR_NODES_OF_PIECE (node, piece) {
      GLOBAL const float* record = nodes + node * node_record;
      const float weight = record[node_ownership] * (times_area ? record[node_area] : 1);
      FOR_UNROLLED (c, 3) {
        const size_t at = line_start(layers, 3 * node + c) + row;
        sum += weight * LOAD(first + at) * LOAD(second + at);
      }
    }
    STORE(sums + piece * row_count(layers) + row, sum, row_count(layers) - row);
  }
}

/// Likewise, the integral of up × velocity over the solid angle, in Cartesian components.
KERNEL void sum_spin(NODE_PARAMETERS, int total, int size, GLOBAL const float* RESTRICT velocity,
                     GLOBAL float* RESTRICT sums) {
  FOR_EACH_NODE (piece, row) {
    Run sum[3] = {filled(0), filled(0), filled(0)};
    FOR_NODES_OF_PIECE (node, piece) {
      GLOBAL const float *record = nodes + node * node_record, *axes = record + node_axes;
      const float weight = record[node_ownership] * record[node_area];
      const Run south = weight * LOAD(velocity + line_start(layers, 3 * node) + row),
                east = weight * LOAD(velocity + line_start(layers, 3 * node + 1) + row);
      FOR_UNROLLED (j, 3) sum[j] += axes[3 + j] * south - axes[j] * east;
    }
    FOR_UNROLLED (j, 3) STORE(sums + (3 * piece + j) * row_count(layers) + row, sum[j], row_count(layers) - row);
  }
}

/// Takes the rigid rotation (x, y, z) × position from a velocity.
KERNEL void remove_rotation(NODE_PARAMETERS, GLOBAL const float* RESTRICT radii, float x, float y, float z,
                            GLOBAL float* RESTRICT velocity) {
  FOR_EACH_NODE (node, row) {
    FOR_UNROLLED (c, 2) {
      GLOBAL const float* other = nodes + node * node_record + node_axes + 3 * (1 - c);
      GLOBAL float* out = velocity + line_start(layers, 3 * node + c) + row;
      const float rate = (1 - 2 * c) * (x * other[0] + y * other[1] + z * other[2]);
      STORE(out, LOAD(out) - rate * LOAD(radii + row), row_count(layers) - row);
    }
  }
}

/// The radial force on each node. The two lines of `rows` are the mean temperature, and Ra times the row's weight.
KERNEL void find_buoyancy(NODE_PARAMETERS, GLOBAL const float* RESTRICT rows, GLOBAL const float* RESTRICT temperature,
                          GLOBAL float* RESTRICT load) {
  FOR_EACH_NODE (node, row) {
    const Run excess = LOAD(temperature + line_start(layers, node) + row) - LOAD(rows + row);
    STORE(load + line_start(layers, 3 * node + 2) + row,
          nodes[node * node_record + node_area] * LOAD(rows + line_stride(layers) + row) * excess,
          row_count(layers) - row);
  }
}

/// A vector field of `factor` times the volumes of the nodes that this rank owns.
KERNEL void weigh_nodes(NODE_PARAMETERS, GLOBAL const float* RESTRICT row_weights, float factor,
                        GLOBAL float* RESTRICT weights) {
  FOR_EACH_NODE (node, row) {
    GLOBAL const float* record = nodes + node * node_record;
    const Run weight = factor * record[node_ownership] * record[node_area] * LOAD(row_weights + row);
    FOR_UNROLLED (c, 3) STORE(weights + line_start(layers, 3 * node + c) + row, weight, row_count(layers) - row);
  }
}

/// Sets one row of the first `given` components of a field, from a value for each node and component.
KERNEL void set_row(int count, int layers, int components, int given, int row, GLOBAL const float* RESTRICT values,
                    GLOBAL float* RESTRICT field) {
  FOR_EACH (i, count) field[line_start(layers, i / given * components + i % given) + row] = values[i];
}

/// One row of the last component of a field.
KERNEL void get_row(int count, int layers, int components, int row, GLOBAL const float* RESTRICT field,
                    GLOBAL float* RESTRICT values) {
  FOR_EACH (node, count) values[node] = field[line_start(layers, (node + 1) * components - 1) + row];
}

KERNEL void subtract_vectors(NODE_PARAMETERS, GLOBAL const float* RESTRICT part, GLOBAL float* RESTRICT field) {
  (void)nodes;
  FOR_EACH_NODE (node, row) {
    FOR_UNROLLED (c, 3) {
      const size_t at = line_start(layers, 3 * node + c) + row;
      STORE(field + at, LOAD(field + at) - LOAD(part + at), row_count(layers) - row);
    }
  }
}

/// a, b = a + ahead (a - b), a
KERNEL void extrapolate(int count, float ahead, GLOBAL float* RESTRICT a, GLOBAL float* RESTRICT b) {
  FOR_EACH_RUN (line, k, count, dot_width) {
    const int at = line * dot_width + k;
    const Run now = LOAD(a + at);
    STORE(a + at, now + ahead * (now - LOAD(b + at)), dot_width);
    STORE(b + at, now, dot_width);
  }
}

/// For each piece, weighted products with `vector`, and with the basis's last direction, of each direction and then
/// of `vector` itself.
KERNEL void dot_directions(int count, int size, int directions, GLOBAL const float* RESTRICT weights,
                           GLOBAL const float* basis, GLOBAL const float* vector, GLOBAL float* RESTRICT sums) {
  FOR_EACH_RUN (line, k, count, dot_width) {
    const int piece = line / (directions + 1), j = line % (directions + 1);
    GLOBAL const float *own = j < directions ? basis + (size_t)j * size : vector,
                       *last = basis + (size_t)(directions - 1) * size;
    Run with_vector = filled(0), with_last = filled(0);
    for (int i = 0; i < dot_piece; i += dot_width) {
      const int at = piece * dot_piece + i + k;
      const Run weighted = LOAD(weights + at) * LOAD(own + at);
      with_vector += weighted * LOAD(vector + at);
      with_last += weighted * LOAD(last + at);
    }
    STORE(sums + 2 * line * dot_width + k, with_vector, dot_width);
    STORE(sums + (2 * line + 1) * dot_width + k, with_last, dot_width);
  }
}

/// to = factor × from + the directions times their coefficients. If `extends`, that becomes the next direction too.
KERNEL void combine_directions(int size, int directions, Coefficients coefficients, GLOBAL float* basis, int extends,
                               float factor, GLOBAL const float* from, GLOBAL float* to) {
  FOR_EACH_RUN (line, k, size, dot_width) {
    const int at = line * dot_width + k;
    Run sum = filled(0);
    FOR_UNROLLED (j, most_directions) {  // or a GPU would copy the coefficients for each thread
      if (j >= directions) break;
      sum += coefficients.of[j] * LOAD(basis + (size_t)j * size + at);
    }
    sum += factor * LOAD(from + at);
    STORE(to + at, sum, dot_width);
    if (extends) STORE(basis + (size_t)directions * size + at, sum, dot_width);
  }
}
