#include "base/harmonics.hpp"

#include <cmath>

#include "base/units.hpp"

namespace lehmann {

std::vector<double> normalized_legendre(int most_degree, double latitude) {
  const double sine = std::sin(latitude), cosine = std::cos(latitude);
  std::vector<double> table(legendre_index(most_degree + 1, 0));
  double sectoral = std::sqrt(1 / (4 * pi));
  for (int m = 0; m <= most_degree; ++m) {
    // Upward in degree at fixed order, which is stable: a_l X_lm = sine X_(l-1)m - a_(l-1) X_(l-2)m.
    double value = sectoral, lower_term = 0;
    for (int l = m; l <= most_degree; ++l) {
      table[legendre_index(l, m)] = value;
      const double a = std::sqrt((l + 1.0 + m) * (l + 1.0 - m) / ((2 * l + 1.0) * (2 * l + 3.0)));
      const double next = (sine * value - lower_term) / a;
      lower_term = a * value;
      value = next;
    }
    sectoral *= -std::sqrt((2 * m + 3.0) / (2 * m + 2.0)) * cosine;
  }
  return table;
}

}  // namespace lehmann
