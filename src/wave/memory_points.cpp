#include "wave/memory_points.hpp"

namespace lehmann {

MemoryPoints::MemoryPoints(const ElementKind& kind)
    : bases_{&gll_basis(4), &gll_basis(4), &gll_basis(kind.levels - 1)} {
  for (int d = 0; d < 3; ++d) {
    const GllBasis& basis = *bases_[d];
    const int margin = d < 2 ? (5 - MEMORY_SIDE(kind.pattern)) / 2 : MEMORY_MARGIN(kind.pattern);
    const auto node = [&](int m) { return basis.points[m]; };
    for (int s = margin; s < basis.size - margin; ++s) {
      for (int i = 0; i < basis.size; ++i) {
        polynomials_[d][s][i] = lagrange_at(node, margin, basis.size - 1 - margin, s, node(i)).value;
      }
    }
  }
}

ElementValues MemoryPoints::applied(ElementValues values, bool transposed) const {
  const int points = 25 * bases_[2]->size;
  for (int d = 0, stride = 1; d < 3; ++d, stride *= 5) {
    const GllBasis& basis = *bases_[d];
    ElementValues result{};
    for (int to = 0; to < basis.size; ++to) {
      for (int from = 0; from < basis.size; ++from) {
        const double weight = transposed ? polynomials_[d][to][from] * basis.weights[from] / basis.weights[to]
                                         : polynomials_[d][from][to];
        for (int block = 0; weight != 0 && block < points; block += 5 * stride) {
          for (int p = block; p < block + stride; ++p) result[p + to * stride] += weight * values[p + from * stride];
        }
      }
    }
    values = result;
  }
  return values;
}

}  // namespace lehmann
