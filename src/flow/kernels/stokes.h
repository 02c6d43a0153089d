// The Stokes operator and the viscosity, with Q2 velocity u and discontinuous linear pressure p:
//
//     A u = -div[eta (grad u + grad u^T)],     D u = div u,     A u - D^T p = f,     D u = 0

/// The pressure's four modes at a point.
POINTWISE float pressure_mode(int mode, int p) { return mode == 0 ? 1 : place_along(p, mode - 1) - 1; }

/// The shares of A u - D^T p, in Cartesian components. The pressure starts at `pressure_start` of `state`; 0 for none.
KERNEL void share_forces(ELEMENT_PARAMETERS, GLOBAL const float* RESTRICT viscosity, GLOBAL const float* RESTRICT state,
                         int pressure_start, GLOBAL float* RESTRICT shares) {
  FOR_EACH_ELEMENT (cell, k) {
    const Elements e = ELEMENT(cell, k);
    Run u[81], forces[81], modes[4];
    read_cartesian(e, state, u);
    FOR_UNROLLED (i, 3)
      FOR_UNROLLED (p, 27) forces[27 * i + p] = filled(-0.0f);
    FOR_UNROLLED (m, 4) modes[m] = pressure_start > 0 ? LOAD(state + pressure_start + mode_start(e, m)) : filled(0);
    FOR_UNROLLED (turn, 27) {
      const int p = turn / 3 + turn % 3 * 9;  // a lateral point's geometry serves three levels in a row
      Run g[9], pressure = modes[0];
      FOR_UNROLLED (i, 3) gradient(e, u + 27 * i, p, g + 3 * i);
      FOR_UNROLLED (m, 3) {
        if (place_along(p, m) != 1) pressure += pressure_mode(m + 1, p) * modes[m + 1];
      }
      const Run weight = volume(e, p), eta = weight * LOAD(viscosity + point_start(e, p));
      FOR_UNROLLED (i, 3) {
        Run stress[3];
        FOR_UNROLLED (j, 3) stress[j] = eta * (g[3 * i + j] + g[3 * j + i]);
        stress[i] -= weight * pressure;
        FOR_UNROLLED (axis, 3) {
          spread_along(forces + 27 * i, p, axis, across(e, p, axis, stress[0], stress[1], stress[2]));
        }
      }
    }
    FOR_UNROLLED (i, 3)
      FOR_UNROLLED (p, 27) write_share(e, shares, 3, i, p, forces[27 * i + p]);
  }
}

/// This rank's part of load_factor × load - shares, on the nodes' own axes. With `keeps_reactions` that includes the
/// components that a boundary gives.
KERNEL void gather_residual(NODE_PARAMETERS, GLOBAL const int* RESTRICT starts, GLOBAL const int* RESTRICT sharers,
                            GLOBAL const float* RESTRICT shares, GLOBAL const float* RESTRICT free_rows,
                            int keeps_reactions, float load_factor, GLOBAL const float* RESTRICT load,
                            GLOBAL float* RESTRICT residual) {
  FOR_EACH_NODE (node, row) {
    GLOBAL const float* record = nodes + node * node_record;
    Run sum[3] = {filled(0), filled(0), filled(0)};
    for (int s = starts[node]; s < starts[node + 1]; ++s) {
      FOR_UNROLLED (j, 3) sum[j] -= read_share(shares, layers, 3 * sharers[s] + j, row);
    }
    FOR_UNROLLED (c, 3) {
      GLOBAL const float* axis = record + node_axes + 3 * c;
      const size_t at = line_start(layers, 3 * node + c) + row;
      Run value = axis[0] * sum[0] + axis[1] * sum[1] + axis[2] * sum[2];
      if (load_factor != 0) value += load_factor * record[node_ownership] * LOAD(load + at);
      if (!keeps_reactions) value *= freedom(record, free_rows, layers, c, row);
      STORE(residual + at, value, row_count(layers) - row);
    }
  }
}

/// The pressure of `correction` becomes -M^-1 D (u + du), where u is the velocity of `state` and du its own.
KERNEL void correct_pressure(ELEMENT_PARAMETERS, GLOBAL const float* RESTRICT factors,
                             GLOBAL const float* RESTRICT state, int pressure_start, GLOBAL float* correction) {
  FOR_EACH_ELEMENT (cell, k) {
    const Elements e = ELEMENT(cell, k);
    Run u[81], du[81], modes[4] = {filled(0), filled(0), filled(0), filled(0)};
    read_cartesian(e, state, u);
    read_cartesian(e, correction, du);
    FOR_UNROLLED (i, 3)
      FOR_UNROLLED (p, 27) u[27 * i + p] += du[27 * i + p];
    FOR_UNROLLED (p, 27) {
      Run divergence = filled(-0.0f);
      FOR_UNROLLED (axis, 3) {
        divergence +=
            across(e, p, axis, slope_along(u, p, axis), slope_along(u + 27, p, axis), slope_along(u + 54, p, axis));
      }
      FOR_UNROLLED (m, 4) {
        if (pressure_mode(m, p) != 0) modes[m] -= pressure_mode(m, p) * volume(e, p) * divergence;
      }
    }
    GLOBAL const float* factor = factors + (size_t)cell * 16 * layers + k;
    FOR_UNROLLED (m, 4)
      FOR_UNROLLED (n, m) modes[m] -= LOAD(factor + (4 * m + n) * layers) * modes[n];
    FOR_UNROLLED (back, 4) {
      const int m = 3 - back;
      modes[m] *= LOAD(factor + 5 * m * layers);
      FOR_UNROLLED (n, back) modes[m] -= LOAD(factor + (4 * (3 - n) + m) * layers) * modes[3 - n];
      STORE(correction + pressure_start + mode_start(e, m), modes[m], layers - k);
    }
  }
}

/// The pressure's mass matrix with the weight 1 / (2 eta), which stands in for the Schur complement D A^-1 D^T
/// (Grinevich & Olshanskii 2009, SIAM J. Sci. Comput. 31, 3959-3978), as L diag(d) L^T: `factors` gets L and 1/d, and
/// the pressure of `weights` gets its diagonal.
KERNEL void factor_pressure_mass(ELEMENT_PARAMETERS, GLOBAL const float* RESTRICT viscosity,
                                 GLOBAL float* RESTRICT factors, int pressure_start, GLOBAL float* RESTRICT weights) {
  FOR_EACH_ELEMENT (cell, k) {
    const Elements e = ELEMENT(cell, k);
    Run mass[16];
    FOR_UNROLLED (i, 16) mass[i] = filled(0);
    FOR_UNROLLED (p, 27) {
      const Run weight = 0.5f * volume(e, p) / LOAD(viscosity + point_start(e, p));
      FOR_UNROLLED (m, 4)
        FOR_UNROLLED (n, m + 1) mass[4 * m + n] += pressure_mode(m, p) * pressure_mode(n, p) * weight;
    }
    FOR_UNROLLED (m, 4) {
      STORE(weights + pressure_start + mode_start(e, m), mass[5 * m], layers - k);
      mass[5 * m] *= 1.0001f;  // keeps the pivots positive where one point is far weaker than the others
    }
    GLOBAL float* factor = factors + (size_t)cell * 16 * layers + k;
    FOR_UNROLLED (n, 4) {
      const Run inverse = 1 / mass[5 * n];
      STORE(factor + 5 * n * layers, inverse, layers - k);
      FOR_UNROLLED (m, 4) {
        if (m <= n) continue;
        const Run ratio = mass[4 * m + n] * inverse;
        STORE(factor + (4 * m + n) * layers, ratio, layers - k);
        FOR_UNROLLED (j, m + 1) {
          if (j > n) mass[4 * m + j] -= ratio * mass[4 * j + n];
        }
      }
    }
  }
}

/// sqrt(2 e:e) of the strain rate's deviator e, at every point. A hundredth of the element's mean is added in
/// quadrature, since a power law's viscosity is infinite at a node that happens to lie where the fluid is unstrained.
KERNEL void find_shear_rate(ELEMENT_PARAMETERS, GLOBAL const float* RESTRICT state, GLOBAL float* RESTRICT rates) {
  FOR_EACH_ELEMENT (cell, k) {
    const Elements e = ELEMENT(cell, k);
    Run u[81], squares[27], sum = filled(0);
    read_cartesian(e, state, u);
    for (int p = 0; p < 27; ++p) {
      Run g[9], square = filled(0);
      FOR_UNROLLED (i, 3) gradient(e, u + 27 * i, p, g + 3 * i);
      FOR_UNROLLED (i, 3) {
        const int j = (i + 1) % 3;
        const Run shear = g[3 * i + j] + g[3 * j + i], stretch = g[4 * i] - g[4 * j];
        square += shear * shear + (2.0f / 3) * stretch * stretch;
      }
      squares[p] = square;
      sum += square;
    }
    for (int p = 0; p < 27; ++p) {
      STORE(rates + point_start(e, p), square_root(squares[p] + (1e-4f / 27) * sum + 1e-32f), layers - k);
    }
  }
}

/// The law of problem.hpp. `terms` points to the first table's run for this level.
POINTWISE Run viscosity_law(GLOBAL const float* terms, int layers, LawLimits limits, Run temperature, Run shear_rate) {
  Run term[law_tables];
  FOR_UNROLLED (i, law_tables) term[i] = LOAD(terms + 3 * i * layers);
  const Run t = smaller(larger(temperature, filled(limits.coldest)), filled(limits.hottest));
  Run exponent =
      term[law_constant] + term[law_slope] * t + term[law_activation] / larger(t + term[law_offset], filled(1e-6f));
  if (limits.feels_stress) exponent = term[law_power] * exponent + (term[law_power] - 1) * logarithm(shear_rate);
  Run eta = exponential(smaller(larger(exponent, filled(-60)), filled(60)));
  if (limits.feels_stress) {
    const Run yielded = smaller(term[law_yield] / shear_rate + limits.yield_offset, filled(1e30f));
    eta = limits.yields_in_series ? 1 / (1 / eta + 1 / yielded) : smaller(eta, yielded);
  }
  return larger(smaller(eta, filled(limits.most)), filled(limits.least));
}

/// If the law feels stress, `viscosity` holds the shear rate on entry.
///
/// No point gets more than 100 times the weakest of its level of the element. The mesh does not resolve a greater
/// contrast, and its stiff points would lock the weak ones: that spoils both the solution and the convergence.
KERNEL void find_viscosity(ELEMENT_PARAMETERS, GLOBAL const float* RESTRICT law, LawLimits limits,
                           GLOBAL const float* RESTRICT temperature, GLOBAL float* RESTRICT viscosity) {
  FOR_EACH_ELEMENT (cell, k) {
    const Elements e = ELEMENT(cell, k);
    for (int level = 0; level < 3; ++level) {
      Run values[9], weakest = filled(1e30f);
      for (int q = 0; q < 9; ++q) {
        const int p = q + 9 * level;
        const Run rate = limits.feels_stress ? LOAD(viscosity + point_start(e, p)) : filled(1);
        values[q] = viscosity_law(law + level * layers + k, layers, limits, at_node(e, temperature, 1, 0, p), rate);
        weakest = smaller(weakest, values[q]);
      }
      for (int q = 0; q < 9; ++q) {
        STORE(viscosity + point_start(e, q + 9 * level), smaller(values[q], 100 * weakest), layers - k);
      }
    }
  }
}

/// For each piece of `size` cells and each layer: the volume, and the integrals of eta and of 1 / eta.
KERNEL void sum_viscosity(ELEMENT_PARAMETERS, int cells, int size, GLOBAL const float* RESTRICT viscosity,
                          GLOBAL float* RESTRICT sums) {
  FOR_EACH_RUN (piece, k, count, layers) {
    Run sum[3] = {filled(0), filled(0), filled(0)};
    for (int cell = piece * size; cell < cells && cell < (piece + 1) * size; ++cell) {
      const Elements e = ELEMENT(cell, k);
      FOR_UNROLLED (p, 27) {
        const Run weight = volume(e, p), eta = LOAD(viscosity + point_start(e, p));
        sum[0] += weight, sum[1] += weight * eta, sum[2] += weight / eta;
      }
    }
    FOR_UNROLLED (i, 3) STORE(sums + (3 * piece + i) * layers + k, sum[i], layers - k);
  }
}
