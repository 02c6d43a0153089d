/// The latitude part of spherical harmonics.
#pragma once

#include <vector>

namespace lehmann {

/// Where degree l and order m, 0 <= m <= l, stand in the result of `normalized_legendre`.
constexpr int legendre_index(int l, int m) { return l * (l + 1) / 2 + m; }

/// X_lm = (-1)^m sqrt[(2l + 1)/(4 pi) (l - m)!/(l + m)!] P_lm(sin latitude) for every degree up to `most_degree`, so
/// that X_lm exp(i m longitude) has norm 1 on the unit sphere. Dahlen & Tromp (1998), Theoretical Global Seismology,
/// B.4.
std::vector<double> normalized_legendre(int most_degree, double latitude);

}  // namespace lehmann
