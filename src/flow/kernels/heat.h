// The heat equation dT/dt + u . grad T = kappa lap T + H, on the velocity's nodes.

/// The rates at which the flow crosses xi, eta and zeta at a point, in node spacings per time.
POINTWISE void crossing_rates(Elements e, GLOBAL const float* velocity, int p, Run* rates) {
  GLOBAL const float* axes = e.nodes + e.corners[p % 9] * node_record + node_axes;
  const Run south = at_node(e, velocity, 3, 0, p), east = at_node(e, velocity, 3, 1, p),
            up = at_node(e, velocity, 3, 2, p);
  Run u[3];
  FOR_UNROLLED (j, 3) u[j] = axes[j] * south + axes[3 + j] * east + axes[6 + j] * up;
  FOR_UNROLLED (axis, 3) rates[axis] = across(e, p, axis, u[0], u[1], u[2]);
}

POINTWISE Run magnitude(Run a) { return larger(a, -a); }

/// The shares of the heat that conduction and flow bring to each node in unit time.
///
/// Where the Péclet number of a node spacing exceeds 2, the curvature of T along each line of three nodes is damped,
/// about as much as by third-order upwinding. That is a local projection stabilisation (Braack & Burman 2006, SIAM J.
/// Numer. Anal. 43, 2544-2566): it conserves heat, and leaves a linear T alone.
KERNEL void share_heating(ELEMENT_PARAMETERS, float diffusivity, GLOBAL const float* RESTRICT velocity,
                          GLOBAL const float* RESTRICT temperature, GLOBAL float* RESTRICT shares) {
  FOR_EACH_ELEMENT (cell, k) {
    const Elements e = ELEMENT(cell, k);
    Run t[27], heat[27];
    FOR_UNROLLED (p, 27) t[p] = at_node(e, temperature, 1, 0, p), heat[p] = filled(-0.0f);
    FOR_UNROLLED (turn, 27) {
      const int p = turn / 3 + turn % 3 * 9;
      const Run weight = volume(e, p);
      Run g[3], rates[3];
      gradient(e, t, p, g);
      crossing_rates(e, velocity, p, rates);
      FOR_UNROLLED (axis, 3) {
        spread_along(heat, p, axis, -diffusivity * weight * across(e, p, axis, g[0], g[1], g[2]));
        heat[p] -= weight * rates[axis] * slope_along(t, p, axis);
        if (place_along(p, axis) != 1) continue;
        const int low = p - point_step(axis), high = p + point_step(axis);
        const Run conduction = diffusivity * duals_product(e, p, axis, axis) * scale(e, p, axis) * scale(e, p, axis);
        const Run damping = (3.0f / 32) * weight * larger(magnitude(rates[axis]) - 2 * conduction, filled(0)) *
                            ((t[high] - t[p]) - (t[p] - t[low]));
        heat[low] -= damping, heat[p] += 2 * damping, heat[high] -= damping;
      }
    }
    FOR_UNROLLED (p, 27) write_share(e, shares, 1, 0, p, heat[p]);
  }
}

/// For each element, the greatest sum of |u_k| / h_k in the middles of the eight cells between its nodes.
KERNEL void find_crossing_rate(ELEMENT_PARAMETERS, GLOBAL const float* RESTRICT velocity,
                               GLOBAL float* RESTRICT greatest) {
  FOR_EACH_ELEMENT (cell, k) {
    const Elements e = ELEMENT(cell, k);
    Run rates[81], most = filled(0);
    FOR_UNROLLED (p, 27) crossing_rates(e, velocity, p, rates + 3 * p);
    FOR_UNROLLED (part, 8) {
      Run sum = filled(0);
      FOR_UNROLLED (axis, 3) {
        Run mean = filled(0);
        FOR_UNROLLED (c, 8) {
          mean += rates[3 * (part % 2 + c % 2 + 3 * (part / 2 % 2 + c / 2 % 2) + 9 * (part / 4 + c / 4)) + axis];
        }
        sum += magnitude(mean);
      }
      most = larger(most, 0.125f * sum);
    }
    STORE(greatest + (size_t)cell * layers + k, most, layers - k);
  }
}

/// One stage of a Runge-Kutta step in Shu and Osher's form: T = start + blend (T + step dT/dt - start). The two lines
/// of `rows` are the inverse of each row's weight and its heat source, both zero where the temperature is given.
KERNEL void advance_stage(NODE_PARAMETERS, GLOBAL const float* RESTRICT rows, GLOBAL const float* RESTRICT heating,
                          GLOBAL const float* RESTRICT start, float step, float blend,
                          GLOBAL float* RESTRICT temperature) {
  FOR_EACH_NODE (node, row) {
    const size_t at = line_start(layers, node) + row;
    const Run rate = LOAD(heating + at) * LOAD(rows + row) * (1 / nodes[node * node_record + node_area]) +
                     LOAD(rows + line_stride(layers) + row);
    const Run first = LOAD(start + at);
    STORE(temperature + at, first + blend * (LOAD(temperature + at) - first + step * rate), row_count(layers) - row);
  }
}
