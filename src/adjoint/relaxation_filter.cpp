#include "adjoint/relaxation_filter.hpp"

#include <cmath>
#include <numeric>

namespace lehmann {

RelaxationFilter::RelaxationFilter(const AbsorptionBand& band, double loss)
    : band_(band), shares_(band.slopes(loss).shares) {
  for (int l = 0; l < SOLIDS; ++l) {
    // 1 / (1 + i x)  lies on a circle through 0 and 1.
    remainders_[l] = band_.step_constants(0).remainder[l];
    dampings_[l] = std::sqrt(remainders_[l] * (1 - remainders_[l]));
  }
}

double RelaxationFilter::remainder() const {
  return std::inner_product(shares_.begin(), shares_.end(), remainders_.begin(), 0.0);
}

double RelaxationFilter::damping(const Shares& shares) const {
  return std::inner_product(shares.begin(), shares.end(), dampings_.begin(), 0.0);
}

RelaxationFilters::RelaxationFilters(const Discretization& problem, const Communicator& ranks)
    : indices_(problem.mesh.size()) {
  const auto loss_of = [&](std::size_t e) {
    constexpr int inner_point = 25 + 12;  // the middle of the second level, inside an element of any degree
    return effective_loss(problem.physics, problem.model.shapes[e].coefficients[0],
                          problem.model.points(problem.mesh, e)[inner_point].loss);
  };
  const auto mean_loss = [&](int index) {
    std::array<double, 2> sums{0, 1e-30};
    for (std::size_t e = 0; e < indices_.size(); ++e) {
      if (indices_[e] == index && !problem.mesh.layer_of(e).fluid) sums = {sums[0] + loss_of(e), sums[1] + 1};
    }
    ranks.sum(sums);
    return sums[0] / sums[1];
  };
  const double divide = 1.001 * mean_loss(0);  // clear of the round-off of a uniform Q
  for (std::size_t e = 0; e < indices_.size(); ++e) {
    indices_[e] = !problem.mesh.layer_of(e).fluid && loss_of(e) > divide ? 1 : 0;
  }
  const AbsorptionBand band(problem.physics.shortest_period);
  for (int index = 0; index < count; ++index) filters_.emplace_back(band, mean_loss(index));
}

}  // namespace lehmann
