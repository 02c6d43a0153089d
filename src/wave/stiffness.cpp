#include "wave/stiffness.hpp"

namespace lehmann {

Stiffness cartesian_stiffness(const LoveModuli& moduli, const ExtraStiffness& extra, Vec3 position) {
  using Matrix = std::array<std::array<double, 6>, 6>;
  const auto [a, c, l, n, f] = moduli;
  Matrix local{{{a, a - 2 * n, f}, {0, a, f}, {0, 0, c}, {0, 0, 0, l}, {0, 0, 0, 0, l}, {0, 0, 0, 0, 0, n}}};
  for (int i = 0, index = 0; i < 6; ++i) {
    for (int j = i; j < 6; ++j) local[j][i] = local[i][j] += extra[index++];
  }

  // Bond's matrix turns a stress in Voigt's notation; the stiffness becomes  bond local bond^T.
  const Mat3 turn = transposed(south_east_up(latitude_of(position), longitude_of(position)));
  constexpr std::array<std::array<int, 2>, 6> pairs{{{0, 0}, {1, 1}, {2, 2}, {1, 2}, {0, 2}, {0, 1}}};
  Matrix bond{}, half{};
  for (int i = 0; i < 6; ++i) {
    for (int j = 0; j < 6; ++j) {
      const auto [p, q] = pairs[i];
      const auto [r, s] = pairs[j];
      bond[i][j] = turn[p][r] * turn[q][s] + (r == s ? 0 : turn[p][s] * turn[q][r]);
      for (int k = 0; k < 6; ++k) half[i][k] += bond[i][j] * local[j][k];
    }
  }
  Stiffness result{};
  for (int i = 0, index = 0; i < 6; ++i) {
    for (int j = i; j < 6; ++j, ++index) {
      for (int k = 0; k < 6; ++k) result[index] += half[i][k] * bond[j][k];
    }
  }
  return result;
}

}  // namespace lehmann
