// The smoother and the transfers of the multigrid. The smoother solves, for each component of each radial line, the
// block of A that couples that line with itself: a stiffness along the line, and a diagonal from the lateral strain.

/// The shares of the lines' lateral diagonal: eta (|grad phi|² + (axis . grad phi)²) for each of a node's axes.
KERNEL void share_diagonal(ELEMENT_PARAMETERS, GLOBAL const float* RESTRICT viscosity, GLOBAL float* RESTRICT shares) {
  FOR_EACH_ELEMENT (cell, k) {
    const Elements e = ELEMENT(cell, k);
    FOR_UNROLLED (q, 9) {
      GLOBAL const float* axes = nodes + e.corners[q] * node_record + node_axes;
      Run sums[9];
      FOR_UNROLLED (i, 9) sums[i] = filled(0);
      FOR_UNROLLED (p, 9) {
        const float by_xi = p / 3 == q / 3 ? basis_slope(p % 3, q % 3) : 0;
        const float by_eta = p % 3 == q % 3 ? basis_slope(p / 3, q / 3) : 0;
        if (by_xi == 0 && by_eta == 0) continue;
        float g[3], energy[3];
        FOR_UNROLLED (j, 3) g[j] = by_xi * dual(e, p, 0, j) + by_eta * dual(e, p, 1, j);
        FOR_UNROLLED (c, 3) {
          const float along = axes[3 * c] * g[0] + axes[3 * c + 1] * g[1] + axes[3 * c + 2] * g[2];
          energy[c] = g[0] * g[0] + g[1] * g[1] + g[2] * g[2] + along * along;
        }
        FOR_UNROLLED (level, 3) {
          const int at = p + 9 * level;
          const Run weight = LOAD(viscosity + point_start(e, at)) * volume(e, at) * scale(e, at, 0) * scale(e, at, 0);
          FOR_UNROLLED (c, 3) sums[3 * c + level] += energy[c] * weight;
        }
      }
      FOR_UNROLLED (i, 9) write_share(e, shares, 3, i / 3, q + 9 * (i % 3), sums[i]);
    }
  }
}

/// This rank's part of the weight of (du/dzeta)² at each layer's three levels, as the three lines of a vector field.
KERNEL void gather_stiffness(int count, int layers, GLOBAL const int* RESTRICT starts,
                             GLOBAL const int* RESTRICT sharers, GLOBAL const float* RESTRICT points,
                             GLOBAL const float* RESTRICT radial, GLOBAL const float* RESTRICT viscosity,
                             GLOBAL float* RESTRICT stiffness) {
  FOR_EACH_RUN (line, k, count, layers) {
    const int node = line / 3, level = line % 3;
    Run sum = filled(0);
    for (int s = starts[node]; s < starts[node + 1]; ++s) {
      sum += points[sharers[s] * point_record + point_area] *
             LOAD(viscosity + ((size_t)sharers[s] * 3 + level) * layers + k);
    }
    const Run stretch = LOAD(radial + layer_stretch * layers + k);
    STORE(stiffness + line_start(layers, line) + k,
          sum * LOAD(radial + (layer_weight + level) * layers + k) * stretch * stretch, layers - k);
  }
}

/// Eliminates each layer's middle, and factors the tridiagonal matrix that remains for the bounds. It carries the rows'
/// sums, not their diagonals, so that nothing cancels where layers are far thinner than cells are wide. A bound's
///
///     factor_above, factor_below   is its multiplier for the middle above it and below it,
///     factor_link                  its multiplier for the next bound,
///     factor_bound, factor_middle  the inverse of its pivot, and of that of the middle above it; 0 if given.
KERNEL void factor_lines(int count, int layers, GLOBAL const float* RESTRICT nodes,
                         GLOBAL const float* RESTRICT free_rows, GLOBAL const float* RESTRICT stiffness,
                         GLOBAL const float* RESTRICT diagonal, GLOBAL float* RESTRICT factors) {
  FOR_EACH (line, count) {
    const int component = line % 3, bounds = layers + 1, stride = line_stride(layers);
    if (nodes[line / 3 * node_record + node_freedom + component] == 0) continue;
    GLOBAL const float *weights = stiffness + line_start(layers, line - component),
                       *own = diagonal + line_start(layers, line), *is_free = free_rows + component * stride;
    GLOBAL float* factor = factors + (size_t)line * factor_tables * bounds;
    const float times = component == 2 ? 2 : 1;
    float sum = own[0];
    for (int k = 0; k < layers; ++k) {
      const float low = times * weights[k], middle = times * weights[stride + k],
                  high = times * weights[2 * stride + k];
      const float spring = own[bounds + k], inverse = 1 / (4 * (low + high) + spring);
      const float above = (3 * low + high) * inverse, below = (low + 3 * high) * inverse;
      const float link = 0.25f * middle + 4 * low * (high * inverse) - 0.75f * (low + high) * (spring * inverse);
      sum += above * spring;
      const float inverse_pivot = is_free[k] / (sum + link);
      factor[factor_above * bounds + k] = above;
      factor[factor_below * bounds + k + 1] = below;
      factor[factor_middle * bounds + k] = inverse;
      factor[factor_link * bounds + k] = link * inverse_pivot;
      factor[factor_bound * bounds + k] = inverse_pivot;
      sum = own[k + 1] + below * spring + link * (is_free[k] != 0 ? sum * inverse_pivot : 1);
    }
    factor[factor_bound * bounds + layers] = is_free[layers] / sum;
  }
}

/// solution = kept × solution + (weight / largest[0]) × (the lines' blocks)^-1 residual, where `kept` is 0 or 1.
KERNEL void relax_lines(int count, int layers, GLOBAL const float* RESTRICT factors,
                        GLOBAL const float* RESTRICT residual, GLOBAL const float* RESTRICT largest, float weight,
                        int kept, GLOBAL float* RESTRICT solution) {
  const int bounds = layers + 1, stride = room_stride(layers), size = lines_in_group(layers);
  SHARED float values[line_room + widest_run], links[line_room], pivots[line_room];
  FOR_EACH_GROUP (group, (count + size - 1) / size) {
    const int first = group * size, lines = count - first < size ? count - first : size;
    FOR_RUNS_OF_GROUP (line, k, lines, bounds) {
      GLOBAL const float *factor = factors + (size_t)(first + line) * factor_tables * bounds + k,
                         *force = residual + line_start(layers, first + line) + k;
      const Run condensed = LOAD(force) + LOAD(factor + factor_above * bounds) * LOAD(force + bounds) +
                            LOAD(factor + factor_below * bounds) * LOAD(force + layers);
      STORE(values + line * stride + k, condensed, bounds - k);
      STORE(links + line * stride + k, LOAD(factor + factor_link * bounds), bounds - k);
      STORE(pivots + line * stride + k, LOAD(factor + factor_bound * bounds), bounds - k);
    }
    BARRIER();
    FOR_LINES_OF_GROUP (line, lines) {
      float carried = 0;
      for (int at = line * stride; at < line * stride + bounds; ++at) {
        const float value = values[at] + carried;
        carried = links[at] * value;
        values[at] = pivots[at] * value;
      }
      for (int at = line * stride + layers; at >= line * stride; --at) {
        values[at] = carried = values[at] + links[at] * carried;
      }
    }
    BARRIER();
    const float step = weight / largest[0];
    FOR_RUNS_OF_GROUP (line, k, lines, bounds) {
      GLOBAL const float* factor = factors + (size_t)(first + line) * factor_tables * bounds + k;
      GLOBAL float* out = solution + line_start(layers, first + line) + k;
      const Run bound = LOAD(values + line * stride + k);
      if (k < layers) {
        const Run middle =
            LOAD(factor + factor_middle * bounds) * LOAD(residual + line_start(layers, first + line) + bounds + k) +
            LOAD(factor + factor_above * bounds) * bound +
            LOAD(factor + factor_below * bounds + 1) * LOAD(values + line * stride + k + 1);
        STORE(out + bounds, kept ? LOAD(out + bounds) + step * middle : step * middle, layers - k);
      }
      STORE(out, kept ? LOAD(out) + step * bound : step * bound, bounds - k);
    }
  }
}

/// From one level's vector field to another's, to which it adds if `kept`. Each term has a node and a matrix from its
/// axes to the target's.
KERNEL void transfer_vectors(NODE_PARAMETERS, GLOBAL const float* RESTRICT free_rows, GLOBAL const int* RESTRICT starts,
                             GLOBAL const int* RESTRICT sources, GLOBAL const float* RESTRICT weights,
                             GLOBAL const float* RESTRICT from, int kept, GLOBAL float* RESTRICT to) {
  FOR_EACH_NODE (node, row) {
    Run sum[3] = {filled(0), filled(0), filled(0)};
    for (int term = starts[node]; term < starts[node + 1]; ++term) {
      GLOBAL const float *w = weights + 9 * term, *source = from + line_start(layers, 3 * sources[term]) + row;
      FOR_UNROLLED (j, 3) {
        const Run value = LOAD(source + j * line_stride(layers));
        FOR_UNROLLED (c, 3) sum[c] += w[3 * c + j] * value;
      }
    }
    FOR_UNROLLED (c, 3) {
      GLOBAL float* out = to + line_start(layers, 3 * node + c) + row;
      const Run value = sum[c] * freedom(nodes + node * node_record, free_rows, layers, c, row);
      STORE(out, kept ? LOAD(out) + value : value, row_count(layers) - row);
    }
  }
}

/// Each line of `to` is a weighted sum of lines of `from`.
KERNEL void mix_lines(int count, int length, GLOBAL const int* RESTRICT starts, GLOBAL const int* RESTRICT sources,
                      GLOBAL const float* RESTRICT weights, GLOBAL const float* RESTRICT from,
                      GLOBAL float* RESTRICT to) {
  FOR_EACH_RUN (line, k, count, length) {
    Run sum = filled(0);
    for (int term = starts[line]; term < starts[line + 1]; ++term) {
      sum += weights[term] * LOAD(from + (size_t)sources[term] * length + k);
    }
    STORE(to + (size_t)line * length + k, sum, length - k);
  }
}

/// Noise that depends only on a node's place, so that every rank gives a node the same. It is the same all along a
/// line, as the modes are that the smoother finds hardest.
KERNEL void fill_with_noise(NODE_PARAMETERS, GLOBAL const float* RESTRICT free_rows, GLOBAL float* RESTRICT field) {
  FOR_EACH (line, count) {
    GLOBAL const float* record = nodes + line / 3 * node_record;
    unsigned int seed = line % 3;
    for (int j = 0; j < 3; ++j) seed = (seed ^ seed >> 15 ^ FLOAT_BITS(record[node_axes + 6 + j])) * 2654435761U;
    seed = (seed ^ seed >> 15) * 2246822519U;
    for (int row = 0; row < row_count(layers); ++row) {
      field[line_start(layers, line) + row] = ((seed >> 8) * (1.0f / 8388608) - 1) * record[node_freedom + line % 3] *
                                              free_rows[line_start(layers, line % 3) + row];
    }
  }
}
