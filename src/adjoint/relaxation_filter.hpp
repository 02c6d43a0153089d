/// What attenuation does to a field's stress, as a filter that many elements share.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "wave/element_sets.hpp"

namespace lehmann {

/// Beside the modulus within the band, a point's shear modulus has the small part
///
///     defect R(omega),     R = sum_l share_l (remainder_l - 1 / (1 + i omega tau_l))
///
/// The shares vary by a few percent with Q, but R is linear and the same everywhere otherwise. Kernels therefore filter
/// the adjoint displacement, with typical shares, instead of every strain with its own. At twice the shortest period
/// every R is imaginary, so a factor turns the typical one into any other. At the periods around it that leaves about
/// 0.1% of the Q kernel for each 0.001 between a point's 1 / Q and the typical one.
class RelaxationFilter {
 public:
  using Shares = std::array<double, SOLIDS>;

  /// It takes the shares of a change in this 1 / Q, since the Q kernel needs them most.
  RelaxationFilter(const AbsorptionBand& band, double loss);

  [[nodiscard]] const AbsorptionBand& band() const { return band_; }
  [[nodiscard]] const Shares& shares() const { return shares_; }
  /// sum_l share_l remainder_l
  [[nodiscard]] double remainder() const;
  /// R of these shares over the filter's.
  [[nodiscard]] double factor_for(const Shares& shares) const { return damping(shares) / damping(shares_); }

 private:
  /// The imaginary part of R at twice the shortest period.
  [[nodiscard]] double damping(const Shares& shares) const;

  AbsorptionBand band_;
  Shares shares_, remainders_{}, dampings_{};
};

/// A filter for the elements that lose less than the mean, and one for the others.
class RelaxationFilters {
 public:
  static constexpr int count = 2;

  /// All ranks take part.
  RelaxationFilters(const Discretization& problem, const Communicator& ranks);

  [[nodiscard]] const RelaxationFilter& operator[](int index) const { return filters_[index]; }
  /// 0 for a fluid.
  [[nodiscard]] int index_of(std::size_t element) const { return indices_[element]; }

 private:
  std::vector<std::uint8_t> indices_;
  std::vector<RelaxationFilter> filters_;
};

}  // namespace lehmann
