#include "flow/transfer.hpp"

#include <algorithm>
#include <numeric>

namespace lehmann::flow {
namespace {

struct Overlap {
  int cell, place;  ///< Of a coarse point, along one direction.
  double fraction;  ///< Of its viscosity.
};

/// For each fine cell and place along a direction, what it gives to the coarse points: the integral, over the part of
/// its cell for which it stands, of the squares of their basis functions. That is the diagonal of the Galerkin
/// operator's coupling between the points, so no coarse motion strains a stiff spot for free.
std::vector<std::vector<Overlap>> overlaps_along(const std::vector<double>& fine, const std::vector<double>& coarse) {
  constexpr int samples = 12;
  const int last = static_cast<int>(coarse.size()) - 2;
  std::vector<std::vector<Overlap>> overlaps(3 * (fine.size() - 1));
  std::vector<double> totals(3 * (coarse.size() - 1));
  for (std::size_t cell = 0; cell + 1 < fine.size(); ++cell) {
    for (int sample = 0; sample < samples; ++sample) {
      std::vector<Overlap>& list = overlaps[3 * cell + (6 * sample < samples ? 0 : 6 * sample < 5 * samples ? 1 : 2)];
      const Interval found =
          find_interval(coarse, std::lerp(fine[cell], fine[cell + 1], (sample + 0.5) / samples), 0, last);
      if (list.empty() || list.back().cell != found.cell) {
        for (int place = 0; place < 3; ++place) list.push_back({found.cell, place, 0});
      }
      for (int place = 0; place < 3; ++place) {
        const double weight = std::pow(node_shapes(found.at)[place], 2) * (fine[cell + 1] - fine[cell]);
        list.end()[place - 3].fraction += weight;
        totals[3 * found.cell + place] += weight;
      }
    }
  }
  for (std::vector<Overlap>& list : overlaps) {
    for (Overlap& overlap : list) overlap.fraction /= totals[3 * overlap.cell + overlap.place];
  }
  return overlaps;
}

/// Across a slice that is widened: the mean, thinned to keep the integral.
std::vector<std::vector<Overlap>> overlaps_across(const std::vector<double>& fine, const std::vector<double>& coarse) {
  std::vector<std::vector<Overlap>> overlaps;
  for (const double weight : node_weights) {
    const double fraction = weight / 2 * (fine[1] - fine[0]) / (coarse[1] - coarse[0]);
    overlaps.push_back({{0, 0, fraction}, {0, 1, fraction}, {0, 2, fraction}});
  }
  return overlaps;
}

/// The weights of a coarse cell's nodes at a point, changed as little as it takes to reproduce its true direction, and
/// so every rigid motion. A body that is a million times stiffer than its surroundings would feel the difference.
std::array<double, 9> rigid_shapes(const Surface& coarse, const CellPoint& point, Vec3 direction) {
  std::array<double, 9> shapes{};
  std::array<Vec3, 9> offsets;
  Vec3 centre, miss;
  double total = 0;
  for (int q = 0; q < 9; ++q) {
    shapes[q] = std::abs(point.shape(q)) < 1e-9 ? 0 : point.shape(q);
    offsets[q] = coarse.nodes()[coarse.points()[9 * point.cell + q].node].axes[2] - direction;
    miss += shapes[q] * offsets[q];
    centre += std::abs(shapes[q]) * offsets[q];
    total += std::abs(shapes[q]);
  }
  // On a cell's edge the nodes lie in a plane, as does the miss. The ridge keeps their moments regular.
  Mat3 moments{};
  for (int q = 0; q < 9; ++q) {
    offsets[q] = offsets[q] - centre / total;
    for (int j = 0; j < 3; ++j) moments[j] += std::abs(shapes[q]) * offsets[q][j] * offsets[q];
  }
  const double ridge = 1e-7 * (moments[0].x + moments[1].y + moments[2].z) + 1e-20;
  for (int j = 0; j < 3; ++j) moments[j][j] += ridge;
  const Vec3 tilt = cofactors(moments) * miss / determinant(moments);
  for (int q = 0; q < 9; ++q) shapes[q] -= std::abs(shapes[q]) * dot(tilt, offsets[q]);
  return shapes;
}

}  // namespace

template <std::size_t width>
Transfer::Matrix::Matrix(Device& device, int targets, const std::vector<Entry<width>>& terms) {
  std::vector<int> ends(targets + 1), all_sources(terms.size());
  std::vector<float> all_weights(terms.size() * width);
  for (const Entry<width>& term : terms) ++ends[term.target];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  for (auto term = terms.rbegin(); term != terms.rend(); ++term) {
    const std::size_t place = --ends[term->target];
    all_sources[place] = term->source;
    std::copy_n(term->weights.begin(), width, &all_weights[place * width]);
  }
  starts = {device, ends, "transfers"};
  sources = {device, all_sources, "transfers"};
  weights = {device, all_weights, "transfers"};
}

std::vector<Transfer::Term> Transfer::interpolation_terms(const Surface& fine, const Surface& coarse) {
  std::vector<Term> terms;
  terms.reserve(9 * fine.nodes().size());
  std::vector<bool> is_done(fine.nodes().size());
  for (std::size_t i = 0; i < fine.points().size(); ++i) {
    const int node = fine.points()[i].node;
    if (is_done[node]) continue;
    is_done[node] = true;
    const SurfaceCell& cell = fine.grid().cells()[fine.cells()[i / 9]];
    const auto ranges = cells_over(coarse.grid(), fine.grid(), cell);
    const int slice = coarse.grid().slice(), across = slice == 0 ? 1 : 3;
    int own = static_cast<int>(i % 9);
    if (slice >= 0) own += across * (1 - place_in_cell(own, slice));  // all of a slice moves like its middle
    std::array<Interval, 2> found{};
    for (int d = 0; d < 2; ++d) {
      const double* edge = &fine.grid().edges(d)[cell.at[d]];
      const double place = std::lerp(edge[0], edge[1], place_in_cell(own, d) / 2.0);
      found[d] = find_interval(coarse.grid().edges(d), place, ranges[d][0], ranges[d][1]);
    }
    const CellPoint point{coarse.own_cell(coarse.grid().cell_at(cell.face, found[0].cell, found[1].cell)),
                          {found[0].at, found[1].at}};
    const Mat3& to = fine.nodes()[fine.points()[i / 9 * 9 + own].node].axes;
    const std::array<double, 9> shapes = rigid_shapes(coarse, point, to[2]);
    for (int q = 0; q < 9; ++q) {
      const int middle = slice < 0 ? q : q + across * (1 - place_in_cell(q, slice));
      const double shape = shapes[middle] * (slice < 0 ? 1 : node_weights[place_in_cell(q, slice)] / 2);
      if (shape == 0) continue;
      Term& term = terms.emplace_back(Term{node, coarse.points()[9 * point.cell + q].node});
      const Mat3& from = coarse.nodes()[coarse.points()[9 * point.cell + middle].node].axes;
      for (int w = 0; w < 9; ++w) term.weights[w] = static_cast<float>(shape * dot(to[w / 3], from[w % 3]));
    }
  }
  return terms;
}

std::vector<Transfer::Term> Transfer::transposed_terms(const Surface& fine, std::span<const Term> terms) {
  std::vector<Term> result;
  result.reserve(terms.size());
  for (const auto& [target, source, w] : terms) {
    if (fine.nodes()[target].is_owned)
      result.push_back({source, target, {w[0], w[3], w[6], w[1], w[4], w[7], w[2], w[5], w[8]}});
  }
  return result;
}

std::vector<Transfer::Entry<1>> Transfer::averaging_terms(const Surface& fine, const Surface& coarse) {
  const auto overlaps = [&](int d) {
    return (d == coarse.grid().slice() ? overlaps_across : overlaps_along)(fine.grid().edges(d),
                                                                           coarse.grid().edges(d));
  };
  const auto firsts = overlaps(0), seconds = overlaps(1);
  std::vector<int> own_cells(coarse.grid().cells().size());
  for (std::size_t own = 0; own < coarse.cells().size(); ++own) own_cells[coarse.cells()[own]] = static_cast<int>(own);
  std::vector<Entry<1>> terms;
  terms.reserve(9 * fine.points().size());
  for (int point = 0; point < static_cast<int>(fine.points().size()); ++point) {
    const SurfaceCell& cell = fine.grid().cells()[fine.cells()[point / 9]];
    for (const Overlap& b : seconds[3 * cell.at[1] + point / 3 % 3]) {
      for (const Overlap& a : firsts[3 * cell.at[0] + point % 3]) {
        const int target = 9 * own_cells[coarse.grid().cell_at(cell.face, a.cell, b.cell)] + a.place + 3 * b.place;
        terms.push_back({target, point, {static_cast<float>(a.fraction * b.fraction)}});
      }
    }
  }
  return terms;
}

Transfer::Transfer(const ShellMesh& fine, ShellMesh& coarse)
    : Transfer(fine, coarse, interpolation_terms(fine.surface(), coarse.surface())) {}

Transfer::Transfer(const ShellMesh& fine, ShellMesh& coarse, const std::vector<Term>& interpolation)
    : fine_(fine),
      coarse_(coarse),
      prolongation_(fine.device(), fine.nodes(), interpolation),
      restriction_(fine.device(), coarse.nodes(), transposed_terms(fine.surface(), interpolation)),
      averaging_(fine.device(), 9 * coarse.cells(), averaging_terms(fine.surface(), coarse.surface())) {}

void Transfer::prolong(const Array& coarse, Array& fine) const {
  fine_.on_nodes(kernels::flow_multigrid, "transfer_vectors", fine_.free_rows(), prolongation_.starts,
                 prolongation_.sources, prolongation_.weights, coarse, 1, fine);
}

void Transfer::restrict_forces(const Array& fine, Array& coarse) const {
  coarse_.on_nodes(kernels::flow_multigrid, "transfer_vectors", coarse_.free_rows(), restriction_.starts,
                   restriction_.sources, restriction_.weights, fine, 0, coarse);
  coarse_.sum_over_ranks(3, coarse);
}

void Transfer::average_viscosity(const Array& fine, Array& coarse) const {
  coarse_.device().launch(kernels::flow_multigrid, "mix_lines", coarse_.point_count(), 3 * coarse_.layers(),
                          averaging_.starts, averaging_.sources, averaging_.weights, fine, coarse);
}

}  // namespace lehmann::flow
