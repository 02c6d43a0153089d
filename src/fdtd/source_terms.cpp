#include "fdtd/source_terms.hpp"

#include <algorithm>
#include <cmath>

#include "fdtd/edges.hpp"

namespace lehmann::fdtd {
namespace {

class TermList {
 public:
  TermList(const Problem& problem, const Layout& layout)
      : problem_(problem), layout_(layout), active_(problem.model.interior().within(layout.slab)) {}

  void add(int array, const Index& cell, int function, double weight) {
    const Volume<std::uint8_t>& reflectors = problem_.model.reflectors;
    if (array >= layout_.arrays || !active_.contains(cell)) return;
    if (!reflectors.values.empty() && reflectors[cell] != 0) return;
    terms_.push_back({layout_.start(array) + layout_.offset(cell), long{function} * problem_.sources.samples, weight});
  }

  /// Fills in the lists of `terms`.
  SourceTerms by_node(SourceTerms terms) {
    std::ranges::stable_sort(terms_, [](const Term& a, const Term& b) { return a.node < b.node; });
    for (const Term& term : terms_) {
      if (term.weight == 0 && !terms.overwrites) continue;
      if (terms.nodes.empty() || terms.nodes.back() != term.node) {
        terms.nodes.push_back(term.node);
        terms.first_terms.push_back(static_cast<int>(terms.weights.size()));
      }
      terms.functions.push_back(term.function);
      terms.weights.push_back(term.weight);
    }
    terms.first_terms.push_back(static_cast<int>(terms.weights.size()));
    return terms;
  }

 private:
  struct Term {
    long node, function;
    double weight;
  };

  const Problem& problem_;
  const Layout& layout_;
  Box active_;
  std::vector<Term> terms_;
};

SourceTerms cell_terms(const Problem& problem, const Layout& layout) {
  const Sources& sources = problem.sources;
  TermList list(problem, layout);
  for (const auto& [cell, function, weights] : sources.cells) {
    for (int n = 0; n < 3; ++n) {
      if (sources.drives_stress) {
        list.add(STRESS_ZZ + n, cell, function, n == 0 ? weights[0] : 0);
      } else {
        list.add(VELOCITY_X + n, cell, function, weights[n]);
      }
    }
  }
  return list.by_node({sources.drives_stress ? Half::stresses : Half::velocities, sources.overwrites});
}

/// The weight of node `index` in the cubic through the four nodes from `first` on.
double cubic_weight(double x, int first, int index) {
  double weight = 1;
  for (int other = first; other < first + 4; ++other) {
    if (other != index) weight *= (x - other) / (index - other);
  }
  return weight;
}

/// The stress glut: dsigma/dt loses the moment's rate times a delta function, which is spread so as to be exact for
/// cubics. The update of step n is centred on the velocities of step n - 1, and hence takes that sample.
SourceTerms moment_terms(const Problem& problem, const Layout& layout) {
  const Model& model = problem.model;
  const Box interior = model.interior();
  TermList list(problem, layout);
  for (const MomentSource& source : problem.sources.moments) {
    const auto spread = [&](int array, std::array<int, 3> nodes, double moment) {
      std::array<double, 3> x{};
      Index first{};
      for (int axis = 0; axis < 3; ++axis) {
        x[axis] = source.position[axis] - 0.5 * nodes[axis];
        const int centred = static_cast<int>(std::floor(x[axis])) - 1;
        first[axis] = std::max(std::min(centred, interior.end[axis] - 4), interior.first[axis]);
      }
      Box{first, first}.grown(0, 4).for_each([&](const Index& cell) {
        double weight = -moment * problem.time_step / std::pow(model.spacing, 3);
        for (int axis = 0; axis < 3; ++axis) weight *= cubic_weight(x[axis], first[axis], cell[axis]);
        if (const int depth = model.cells[2] - 1 - cell[2]; model.boundary.has_free_surface) {
          weight *= depth == 0 && nodes[2] == FACE ? 0 : 1 / volume_below_surface(depth, nodes[2]);
        }
        list.add(array, cell, source.function, weight);
      });
    };
    const auto [xx, yy, zz, xy, xz, yz] = source.tensor;
    spread(STRESS_ZZ, {CENTRE, CENTRE, CENTRE}, zz);
    spread(EXCESS_XX, {CENTRE, CENTRE, CENTRE}, xx - zz);
    spread(EXCESS_YY, {CENTRE, CENTRE, CENTRE}, yy - zz);
    spread(STRESS_XY, {FACE, FACE, CENTRE}, xy);
    spread(STRESS_XZ, {FACE, CENTRE, FACE}, xz);
    spread(STRESS_YZ, {CENTRE, FACE, FACE}, yz);
  }
  return list.by_node({.half = Half::stresses, .delay = 1});
}

}  // namespace

std::vector<SourceTerms> source_terms(const Problem& problem, const Layout& layout) {
  std::vector<SourceTerms> all{moment_terms(problem, layout), cell_terms(problem, layout)};
  std::erase_if(all, [](const SourceTerms& terms) { return terms.nodes.empty(); });
  return all;
}

Box cells_of_source(const MomentSource& source) {
  const auto [x, y, z] = source.position;
  const Index cell{static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)};
  return Box{cell, cell}.grown(3, 5);
}

}  // namespace lehmann::fdtd
