/// Smooth fields on the sphere, tabulated once so that a value costs the same whatever basis they came in.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <vector>

#include "base/splines.hpp"
#include "base/units.hpp"

namespace lehmann {

/// Many channels on a regular grid in latitude and longitude, read by bicubic interpolation. For a wave of wavenumber k
/// and a spacing h, the error is at most 3 (kh)⁴/128 of its amplitude.
class SphereGrid {
 public:
  /// Adds the values along one latitude to `row`, which is zero: all channels at longitude -pi, then at each further
  /// `spacing` east. It is called from many threads.
  using RowFiller = std::function<void(double latitude, double spacing, std::span<float> row)>;

  SphereGrid(double most_spacing, int channels, const RowFiller& fill);

  /// `Count` channels from `first` on. Longitudes lie within ±pi.
  template <int Count>
  [[nodiscard]] std::array<float, Count> at(double latitude, double longitude, int first) const {
    const Stencil north = stencil((latitude + pi / 2) * nodes_per_radian_ - 0.5);
    const Stencil east = stencil((longitude + pi) * nodes_per_radian_);
    std::array<float, Count> sum{};
    for (int i = 0; i < 4; ++i) {
      const float* node = &values_[offset(north.first + i, east.first) + first];
      for (int j = 0; j < 4; ++j, node += channels_) {
        const float weight = north.weights[i] * east.weights[j];
#pragma omp simd
        for (int k = 0; k < Count; ++k) sum[k] += weight * node[k];
      }
    }
    return sum;
  }

 private:
  /// The nodes kept beyond each pole and beyond the date line, so that no stencil has to wrap.
  static constexpr int margin = 3;

  struct Stencil {
    int first = 0;
    std::array<float, 4> weights{};
  };

  /// Lagrange's weights on the four nodes around a position.
  static Stencil stencil(double position) {
    const int below = static_cast<int>(position + margin) - margin;
    const auto t = static_cast<float>(position - below);
    const float inner = t * (t - 1) / 6, outer = (t + 1) * (t - 2) / 2;
    return {below - 1, {inner * (2 - t), outer * (t - 1), -outer * t, inner * (t + 1)}};
  }

  [[nodiscard]] std::size_t offset(int row, int column) const {
    return (static_cast<std::size_t>(row + margin) * 2 * (rows_ + margin) + column + margin) * channels_;
  }

  int rows_, channels_;
  double nodes_per_radian_;
  std::vector<float> values_;
};

/// Sums of a_lm X_lm cos(m longitude) + b_lm X_lm sin(m longitude), with the X_lm of base/harmonics.hpp.
class HarmonicSums {
 public:
  /// All coefficients start at zero.
  HarmonicSums(int most_degree, int channels);

  /// Where a coefficient stands in the usual order: a_00; a_10, a_11, b_11; a_20, ...
  static constexpr int cosine_term(int l, int m) { return l * l + std::max(2 * m - 1, 0); }
  static constexpr int sine_term(int l, int m) { return l * l + 2 * m; }
  static constexpr int terms(int most_degree) { return (most_degree + 1) * (most_degree + 1); }

  double& coefficient(int term, int channel) {
    return coefficients_[static_cast<std::size_t>(term) * channels_ + channel];
  }
  /// With at least eight nodes to the shortest wave, which is then good to 1 %.
  [[nodiscard]] SphereGrid tabulate(double most_spacing = 1.25 * degree) const;

 private:
  int most_degree_, channels_;
  std::vector<double> coefficients_;
};

/// `Fields` fields in a shell, each a sum of cubic B-splines in the vertical whose coefficients are maps. Field f of
/// spline s is channel `Fields` * s + f of the grid.
template <int Fields>
struct SplineVolume {
  CubicBSplines vertical;
  SphereGrid maps;

  /// Beyond the knots, the values at the nearer end.
  [[nodiscard]] std::array<double, Fields> at(double latitude, double longitude, double level) const {
    const auto [first, weights] = vertical.at(level);
    const auto coefficients = maps.at<4 * Fields>(latitude, longitude, Fields * first);
    std::array<double, Fields> sum{};
    for (int s = 0; s < 4; ++s) {
      for (int f = 0; f < Fields; ++f) sum[f] += weights[s] * coefficients[Fields * s + f];
    }
    return sum;
  }
};

/// sum += weight * values
inline void add_scaled(std::span<float> sum, float weight, const float* values) {
#pragma omp simd
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += weight * values[i];
}

}  // namespace lehmann
