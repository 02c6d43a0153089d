/// Shells given by polynomials in radius, as PREM and iasp91 are published.
#pragma once

#include <algorithm>
#include <array>
#include <ranges>
#include <vector>

#include "earth/radial_model.hpp"

namespace lehmann {

/// The coefficients of 1, x, x² and x³, with x = r / 6371 km.
using Cubic = std::array<double, 4>;

inline double value_at(const Cubic& c, double radius) {
  const double x = radius * (1 / earth_radius);
  return c[0] + x * (c[1] + x * (c[2] + x * c[3]));
}

/// The polynomials that hold up to the radius `top`.
struct PolynomialPiece {
  double top = 0;
  Cubic density{}, vp{}, vs{};
};

inline Shell polynomial_shell(double bottom, double q_mu, const std::vector<PolynomialPiece>& pieces) {
  return {bottom, pieces.back().top, [=](double r) {
            const auto piece =
                std::ranges::find_if(pieces | std::views::take(pieces.size() - 1), [=](auto& p) { return r <= p.top; });
            const double vp = value_at(piece->vp, r), vs = value_at(piece->vs, r);
            return Material{value_at(piece->density, r), vp, vp, vs, vs, 1, q_mu};
          }};
}

/// Lays one more shell on those so far.
inline void add_shell(std::vector<Shell>& shells, double q_mu, const std::vector<PolynomialPiece>& pieces) {
  shells.push_back(polynomial_shell(shells.empty() ? 0 : shells.back().top, q_mu, pieces));
}

/// PREM's densities, which iasp91 borrows.
namespace prem_density {
inline constexpr Cubic inner_core{13.0885, 0, -8.8381};
inline constexpr Cubic outer_core{12.5815, -1.2638, -3.6426, -5.5281};
inline constexpr Cubic lower_mantle{7.9565, -6.4761, 5.5283, -3.0807};
inline constexpr Cubic above_670{5.3197, -1.4836};
inline constexpr Cubic above_400{7.1089, -3.8045};
inline constexpr Cubic above_220{2.6910, 0.6924};
}  // namespace prem_density

}  // namespace lehmann
