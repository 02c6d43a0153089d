/// The uniformly anisotropic inner core of Ishii, Tromp, Dziewonski & Ekström (2002), J. Geophys. Res. 107, 2379,
/// Table 6. Love's constants about the axis of rotation are, with A0 the value of A at the centre,
///
///     C - A = 3.490 % A0,    L - N = 0.988 % A0,    A - 2N - F = 0.881 % A0,
///
/// and A and N are those of the radial model.
#include "earth/mantle_models.hpp"

namespace lehmann {
namespace {

/// The stiffness with A = N = 0 and these C, L and F about the unit vector s.
Stiffness hexagonal_stiffness(Vec3 s, double love_c, double love_l, double love_f) {
  constexpr std::array<std::array<int, 2>, 6> voigt_pairs{{{0, 0}, {1, 1}, {2, 2}, {1, 2}, {0, 2}, {0, 1}}};
  const auto term = [&](int i, int j, int k, int l) { return i == j ? s[k] * s[l] : 0; };  // delta_ij s_k s_l
  Stiffness stiffness{};
  std::size_t entry = 0;
  for (std::size_t row = 0; row < 6; ++row) {
    for (std::size_t column = row; column < 6; ++column) {
      const auto [i, j] = voigt_pairs[row];
      const auto [k, l] = voigt_pairs[column];
      stiffness[entry++] = (love_c - 2 * love_f - 4 * love_l) * s[i] * s[j] * s[k] * s[l] +
                           love_f * (term(i, j, k, l) + term(k, l, i, j)) +
                           love_l * (term(i, k, j, l) + term(i, l, j, k) + term(j, k, i, l) + term(j, l, i, k));
    }
  }
  return stiffness;
}

}  // namespace

Overlay ishii_inner_core(const RadialModel& reference) {
  const Material centre = reference.at(0);
  const double a0 = centre.density * centre.vph * centre.vph;
  return {.range = {0, reference.inner_core_radius()},
          .anisotropy = Overlay::Anisotropy::general,
          .extra_stiffness = [a0](const MapPoint& site, double /*radius*/) {
            const Vec3 axis{-std::cos(site.latitude), 0, std::sin(site.latitude)};  // south, east, up
            return hexagonal_stiffness(axis, 0.03490 * a0, 0.00988 * a0, -0.00881 * a0);
          }};
}

}  // namespace lehmann
