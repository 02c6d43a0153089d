// With signs that alternate from node to node, all entries of the operator A have one sign. Then for any positive x no
// eigenvalue exceeds the largest (A x)_n / x_n, and x <- A x brings that bound down to the eigenvalue (Collatz 1942,
// Math. Z. 48, 221-226). The grid is cut into blocks that share the mass of their common nodes. No eigenvalue of the
// whole exceeds all of theirs (Irons & Treharne 1971), so only blocks with an interface are looked at, each by itself.
#include "fdtd/stable_step.hpp"

#include <atomic>
#include <cmath>

#include "base/parallel.hpp"
#include "fdtd/medium.hpp"

namespace lehmann::fdtd {
namespace {

constexpr int block_side = 16;
static_assert(block_side + 5 <= step_search_reach);
constexpr double leapfrog_limit = 4 * (1 + 1e-5);  // with room for the rounding of a bound that is exact
constexpr float near_weight = 9.0F / 8, far_weight = 1.0F / 24;

/// Unrelaxed, and with the table's factor. A negative lambda counts as zero, which can only stiffen the medium.
struct Stiffness {
  float lambda, mu;

  explicit Stiffness(const Medium::Row& row)
      : lambda(std::max(0.0, row[P_MODULUS] + row[P_DEFECT] - 2 * row[S_MODULUS] * (1 + row[S_TAU]))),
        mu(row[S_MODULUS] * (1 + row[S_TAU])) {}
  [[nodiscard]] float thrice_bulk() const { return 3 * lambda + 2 * mu; }
};

/// The bound from x = 1 on the face between any two rows, whatever lies round them. Most tables pass it.
double bound_for_any_map(const std::vector<Medium::Row>& rows) {
  double bulk = 0, mu = 0, tau = 0, bound = 0;
  for (const Medium::Row& row : rows) {
    bulk = std::max<double>(bulk, Stiffness(row).thrice_bulk());
    mu = std::max(mu, row[S_MODULUS]);
    tau = std::max(tau, row[S_TAU]);
  }
  for (const Medium::Row& a : rows) {
    for (const Medium::Row& b : rows) {
      const double shear = 4 / (a[S_COMPLIANCE] + b[S_COMPLIANCE] + 2 / mu) * (1 + (a[S_TAU] + b[S_TAU] + 2 * tau) / 4);
      const double force = near_weight * (Stiffness(a).thrice_bulk() + Stiffness(b).thrice_bulk() + 8 * shear) +
                           far_weight * (2 * bulk + 8 * mu * (1 + tau));
      const double buoyancy = a[BUOYANCY] + a[BLEND] * (b[BUOYANCY] - a[BUOYANCY]);
      bound = std::max(bound, 2 * (near_weight + far_weight) * buoyancy * force);
    }
  }
  return bound;
}

/// A on a cube of cells, with all signs made positive. Near the cube's faces its values mean nothing.
class BlockOperator {
 public:
  using Values = std::vector<float>;
  using Vectors = std::array<Values, 3>;
  /// What a block's stresses and the forces on their nodes depend on.
  static constexpr int below = 4, above = 5, side = below + block_side + above;
  static constexpr int cells = side * side * side;

  static Vectors filled(float value) { return {Values(cells, value), Values(cells, value), Values(cells, value)}; }

  BlockOperator(const Medium& medium, const Volume<Label>& labels) {
    const auto row = [&](int n) -> const Medium::Row& { return medium.rows()[labels.values[n]]; };
    for (int n = 0; n < cells - strides[0] - strides[1]; ++n) {
      const Stiffness own(row(n));
      lambda_[n] = own.lambda;
      mu_[n] = own.mu;
      for (int a = 0; a < 3; ++a) {
        buoyancy[a][n] = row(n)[BUOYANCY] + row(n)[BLEND] * (row(n + strides[a])[BUOYANCY] - row(n)[BUOYANCY]);
        if (own.mu == 0) continue;
        const int b = strides[(a + 1) % 3], c = strides[(a + 2) % 3];
        const auto sum = [&](int column) {
          return row(n)[column] + row(n + b)[column] + row(n + c)[column] + row(n + b + c)[column];
        };
        edge_mu_[a][n] = (4 + sum(S_TAU)) / sum(S_COMPLIANCE);
      }
    }
  }

  /// From now on only the block's own cells are stiff.
  void cut_out_block() {
    const Box cube{{}, {side, side, side}}, block = cube.grown(-below, -above);
    cube.for_each([&](const Index& cell) {
      const std::size_t n = cube.offset(cell);
      if (!block.contains(cell)) lambda_[n] = mu_[n] = edge_mu_[0][n] = edge_mu_[1][n] = edge_mu_[2][n] = 0;
    });
  }

  [[nodiscard]] Vectors forces(const Vectors& x) const {
    Vectors normal = filled(0), shear = filled(0), force = filled(0);
    for (int a = 0; a < 3; ++a) add_difference(x[a], a, CENTRE, normal[a]);
    for (int n = 0; n < cells; ++n) {
      const float pressure = lambda_[n] * (normal[0][n] + normal[1][n] + normal[2][n]);
      for (Values& stress : normal) stress[n] = pressure + 2 * mu_[n] * stress[n];
    }
    for (int a = 0; a < 3; ++a) {
      const int b = (a + 1) % 3, c = (a + 2) % 3;
      add_difference(x[b], c, FACE, shear[a]);
      add_difference(x[c], b, FACE, shear[a]);
      for (int n = 0; n < cells; ++n) shear[a][n] *= edge_mu_[a][n];
      add_difference(normal[a], a, FACE, force[a]);
      add_difference(shear[a], c, CENTRE, force[b]);
      add_difference(shear[a], b, CENTRE, force[c]);
    }
    return force;
  }

  Vectors buoyancy = filled(0);

 private:
  static constexpr std::array<int, 3> strides{side * side, side, 1};

  static void add_difference(const Values& of, int axis, int node, Values& to) {
    const int stride = strides[axis];
    const float* u = of.data() + node * stride;
    float* sum = to.data();
#pragma omp simd
    for (int n = 2 * stride; n < cells - 2 * stride; ++n) {
      sum[n] += near_weight * (u[n] + u[n - stride]) + far_weight * (u[n + stride] + u[n - 2 * stride]);
    }
  }

  Values lambda_ = Values(cells), mu_ = Values(cells);
  Vectors edge_mu_ = filled(0);  ///< On the edge along each axis.
};

/// It stops at a bound that is `good_enough`.
double bound_for_block(BlockOperator block, double good_enough) {
  constexpr int passes = 24;
  BlockOperator::Vectors x = BlockOperator::filled(1);
  const BlockOperator::Vectors whole = block.forces(x);
  block.cut_out_block();
  const BlockOperator::Vectors own = block.forces(x);

  float bound = 0;
  for (int pass = 0; pass < passes; ++pass) {
    const BlockOperator::Vectors force = pass == 0 ? own : block.forces(x);
    bound = 0;
    for (int a = 0; a < 3; ++a) {
      for (int n = 0; n < BlockOperator::cells; ++n) {
        if (own[a][n] == 0) continue;
        // The block has the share of a node's mass that it has of its stiffness.
        const float next = block.buoyancy[a][n] * (whole[a][n] / own[a][n]) * force[a][n];
        bound = std::max(bound, next / x[a][n]);
        x[a][n] = next;
      }
    }
    if (bound <= good_enough) break;
    for (BlockOperator::Values& component : x) {
      for (float& value : component) value = std::max(value / bound, 1e-15F);
    }
  }
  return bound;
}

/// Blocks that depend only on cells of `settled` are left out.
double shortened_step(const Medium& medium, double step, const Box& settled, const Communicator& ranks) {
  constexpr std::size_t longest_table = 2000;  // beyond which the map is sooner searched than all pairs
  if (medium.rows().size() <= longest_table && bound_for_any_map(medium.rows()) <= leapfrog_limit) return step;

  const Box slab = medium.model().slab(ranks);
  const auto in_blocks = [](int cells) { return rounded_up(cells, block_side) / block_side; };
  const Box blocks{{in_blocks(slab.first[0]), 0, 0},
                   {in_blocks(slab.end[0]), in_blocks(slab.end[1]), in_blocks(slab.end[2])}};
  std::atomic<double> largest = leapfrog_limit;
  const auto search = [&](std::size_t n) {
    Index corner = blocks.cell_at(n);
    for (int& index : corner) index *= block_side;
    const Box cube = Box{corner, corner}.grown(BlockOperator::below, block_side + BlockOperator::above);
    if (cube.within(settled) == cube) return;
    Volume<Label> labels(cube);
    for (int copy = 0; copy < medium.copies(); ++copy) {
      medium.fill(copy, cube, labels.values);
      if (medium.common_row(labels, cube) != MIXED) continue;
      const double bound = bound_for_block({medium, labels}, largest);
#pragma omp critical(lehmann_fdtd_step)
      largest = std::max<double>(largest, bound);
    }
  };
  parallel_for(blocks.cells(), search, 1);
  const double bound = ranks.max(largest);
  return bound > leapfrog_limit ? step * std::sqrt(4 / bound) : step;
}

}  // namespace

double step_for_labels(const Model& model, double step, const Communicator& ranks) {
  return shortened_step(Medium(model, step, false), step, {}, ranks);
}

double step_for_prepared_labels(const Model& model, double step, const Communicator& ranks) {
  return shortened_step(Medium(model, step), step, model.copies.empty() ? model.interior() : Box{}, ranks);
}

}  // namespace lehmann::fdtd
