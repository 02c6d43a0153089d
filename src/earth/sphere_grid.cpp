#include "earth/sphere_grid.hpp"

#include <cmath>

#include "base/harmonics.hpp"
#include "base/parallel.hpp"

namespace lehmann {

SphereGrid::SphereGrid(double most_spacing, int channels, const RowFiller& fill)
    : rows_(std::max(static_cast<int>(std::ceil(pi / most_spacing)), margin)),
      channels_(channels),
      nodes_per_radian_(rows_ / pi),
      values_(offset(rows_ + margin, -margin)) {
  const double spacing = pi / rows_;
  const int columns = 2 * rows_;
  const auto fill_row = [&](std::size_t i) {
    const int row = static_cast<int>(i);
    fill((row + 0.5) * spacing - pi / 2, spacing, {&values_[offset(row, 0)], &values_[offset(row, columns)]});
  };
  parallel_for(rows_, fill_row, 2);

  // Beyond a pole, a meridian goes on as the one opposite.
  for (int row = -margin; row < rows_ + margin; ++row) {
    const int source_row = row < 0 ? -1 - row : std::min(row, 2 * rows_ - 1 - row);
    for (int column = -margin; column < columns + margin; ++column) {
      const int source_column = (column + (source_row == row ? columns : rows_)) % columns;
      if (source_row == row && source_column == column) continue;
      std::copy_n(&values_[offset(source_row, source_column)], channels_, &values_[offset(row, column)]);
    }
  }
}

HarmonicSums::HarmonicSums(int most_degree, int channels)
    : most_degree_(most_degree),
      channels_(channels),
      coefficients_(static_cast<std::size_t>(terms(most_degree)) * channels) {}

SphereGrid HarmonicSums::tabulate(double most_spacing) const {
  const std::vector<float> coefficients(coefficients_.begin(), coefficients_.end());
  const auto channels = static_cast<std::size_t>(channels_);
  // The sum over degrees is taken once for each latitude; it leaves a Fourier series in longitude.
  const auto fill = [&](double latitude, double spacing, std::span<float> row) {
    const std::vector<double> legendre = normalized_legendre(most_degree_, latitude);
    for (int m = 0; m <= most_degree_; ++m) {
      std::vector<float> cosine(channels), sine(channels);
      for (int l = m; l <= most_degree_; ++l) {
        const auto weight = static_cast<float>(legendre[legendre_index(l, m)]);
        if (std::abs(weight) < 1e-12F) continue;  // Near a pole; subnormal numbers would be slow.
        add_scaled(cosine, weight, &coefficients[cosine_term(l, m) * channels]);
        if (m > 0) add_scaled(sine, weight, &coefficients[sine_term(l, m) * channels]);
      }
      for (std::size_t column = 0; column * channels < row.size(); ++column) {
        const double phase = m * (static_cast<double>(column) * spacing - pi);
        const auto node = row.subspan(column * channels, channels);
        add_scaled(node, static_cast<float>(std::cos(phase)), cosine.data());
        add_scaled(node, static_cast<float>(std::sin(phase)), sine.data());
      }
    }
  };
  return {std::min(most_spacing, 2 * pi / (8 * std::max(most_degree_, 1))), channels_, fill};
}

}  // namespace lehmann
