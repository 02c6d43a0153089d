#include "earth/gaps.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/parallel.hpp"

namespace lehmann {

double map_mean(const MapAxes& axes, std::span<const float> values) {
  const std::size_t columns = axes.columns();
  double sum = 0, area = 0;
  for (int row = 0; row < axes.rows(); ++row) {
    const double weight = std::max(std::cos(axes.latitudes().nodes()[row]), 1e-9);
    for (const float value : values.subspan(row * columns, columns)) {
      if (std::isnan(value)) continue;
      sum += weight * value;
      area += weight;
    }
  }
  return area > 0 ? sum / area : NAN;
}

std::size_t fill_gaps(const MapAxes& axes, std::span<float> values) {
  constexpr int reach = 8;
  const std::size_t gaps = std::ranges::count_if(values, [](float value) { return std::isnan(value); });
  if (gaps == 0 || gaps == values.size()) return 0;
  const double mean = map_mean(axes, values);
  const std::vector<float> given(values.begin(), values.end());
  const int rows = axes.rows(), columns = axes.columns();

  parallel_for(
      values.size(),
      [&](std::size_t node) {
        if (!std::isnan(given[node])) return;
        const auto row = static_cast<int>(node / columns), column = static_cast<int>(node % columns);
        double weights = 1.0 / (reach * reach), sum = weights * mean;
        for (int i = std::max(row - reach, 0); i <= std::min(row + reach, rows - 1); ++i) {
          for (int j = column - reach; j <= column + reach; ++j) {
            const bool beyond = j < 0 || j >= columns;
            if (beyond && !axes.wraps()) continue;
            const float value =
                given[static_cast<std::size_t>(i) * columns + (beyond ? (j + reach * columns) % columns : j)];
            const int square = (i - row) * (i - row) + (j - column) * (j - column);
            if (std::isnan(value) || square > reach * reach) continue;
            sum += double{value} / square;
            weights += 1.0 / square;
          }
        }
        values[node] = static_cast<float>(sum / weights);
      },
      4096);
  return gaps;
}

}  // namespace lehmann
