/// The basis in depth of S362ANI and QRFSI12: eight functions on eight knots in each of the upper and lower mantle.
/// Kustowski, Ekström & Dziewonski (2008), J. Geophys. Res. 113, B06306.
#pragma once

#include <array>

#include "base/splines.hpp"
#include "earth/mantle_models.hpp"

namespace lehmann {

inline constexpr int kustowski_functions = 8;

inline CubicBSplines upper_mantle_splines(double bottom_depth) {
  return CubicBSplines(std::array<double, 8>{prem_moho_depth, 75, 150, 225, 300, 410, 530, bottom_depth});
}

inline CubicBSplines lower_mantle_splines(double top_depth) {
  return CubicBSplines(std::array<double, 8>{top_depth, 820, 1320, 1820, 2320, 2550, 2791, 2891});
}

/// Function 0 to 7 as a sum of the ten B-splines. The second from each end is shared out between its neighbours.
inline std::array<double, 10> as_b_splines(int function) {
  std::array<double, 10> shares{};
  shares[function == 0 ? 0 : function == 7 ? 9 : function + 1] = 1;
  if (function <= 1) shares[1] = function == 0 ? 2.0 / 3 : 1.0 / 3;
  if (function >= 6) shares[8] = function == 7 ? 2.0 / 3 : 1.0 / 3;
  return shares;
}

}  // namespace lehmann
