#include "wave/stiffness.hpp"

namespace lehmann {
namespace {

using VoigtMatrix = std::array<std::array<double, 6>, 6>;

/// Bond's matrix, which turns a stress in Voigt's notation from the local axes to the Cartesian ones.
VoigtMatrix bond_matrix(Vec3 position) {
  const Mat3 turn = transposed(south_east_up(latitude_of(position), longitude_of(position)));
  constexpr std::array<std::array<int, 2>, 6> pairs{{{0, 0}, {1, 1}, {2, 2}, {1, 2}, {0, 2}, {0, 1}}};
  VoigtMatrix bond{};
  for (int i = 0; i < 6; ++i) {
    for (int j = 0; j < 6; ++j) {
      const auto [p, q] = pairs[i];
      const auto [r, s] = pairs[j];
      bond[i][j] = turn[p][r] * turn[q][s] + (r == s ? 0 : turn[p][s] * turn[q][r]);
    }
  }
  return bond;
}

/// B S B^T for a symmetric S, where `entry(i, j)` gives B.
template <class Entry>
Stiffness turned(const Stiffness& symmetric, Entry entry) {
  VoigtMatrix full{}, half{};
  for (int i = 0, index = 0; i < 6; ++i) {
    for (int j = i; j < 6; ++j) full[j][i] = full[i][j] = symmetric[index++];
  }
  for (int i = 0; i < 6; ++i) {
    for (int j = 0; j < 6; ++j) {
      for (int k = 0; k < 6; ++k) half[i][k] += entry(i, j) * full[j][k];
    }
  }
  Stiffness result{};
  for (int i = 0, index = 0; i < 6; ++i) {
    for (int j = i; j < 6; ++j, ++index) {
      for (int k = 0; k < 6; ++k) result[index] += half[i][k] * entry(j, k);
    }
  }
  return result;
}

}  // namespace

std::pair<LoveModuli, double> before_scaling(const LoveModuli& derivatives, const PointModel& point, double factor) {
  const auto [a, c, l, n, f] = derivatives;
  const double lambda = point.a - 2.0 * point.l, ratio = keeps_ratio(point) ? point.f / lambda : 1;
  // What follows from the change of L and of N, each (factor - 1) times itself.
  const double by_l = l + 4 * c / 3 - 2 * ratio * f, by_n = n + 4 * (a + ratio * f) / 3;
  const double by_ratio = keeps_ratio(point) ? f * (factor - 1) * (4 * point.n / 3 - 2 * point.l) / lambda : 0;
  return {
      {a - ratio * by_ratio, c, l + (factor - 1) * by_l + 2 * ratio * by_ratio, n + (factor - 1) * by_n, f + by_ratio},
      point.l * by_l + point.n * by_n};
}

Stiffness cartesian_stiffness(const LoveModuli& moduli, const ExtraStiffness& extra, Vec3 position) {
  const auto [a, c, l, n, f] = moduli;
  Stiffness local{a, a - 2 * n, f, 0, 0, 0, a, f, 0, 0, 0, c, 0, 0, 0, l, 0, 0, l, 0, n};
  for (std::size_t i = 0; i < local.size(); ++i) local[i] += extra[i];
  const VoigtMatrix bond = bond_matrix(position);
  return turned(local, [&](int i, int j) { return bond[i][j]; });
}

Stiffness local_derivatives(const Stiffness& cartesian, Vec3 position) {
  const VoigtMatrix bond = bond_matrix(position);
  Stiffness local = turned(cartesian, [&](int i, int j) { return bond[j][i]; });
  // A constant off the diagonal stands in the matrix twice.
  for (int i = 0, index = 0; i < 6; ++i) {
    for (int j = i; j < 6; ++j) local[index++] *= i == j ? 1 : 2;
  }
  return local;
}

}  // namespace lehmann
