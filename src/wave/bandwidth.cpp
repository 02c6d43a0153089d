#include "wave/bandwidth.hpp"

#include <algorithm>
#include <array>
#include <complex>
#include <ranges>

namespace lehmann {

double bandwidth_of(const History& history, double highest) {
  constexpr int bins = 48;
  const std::vector<float>& values = history.values;
  std::array<double, bins + 1> spectrum{};
  for (int bin = 0; bin <= bins; ++bin) {
    const std::complex<double> turn = std::polar(1.0, highest * bin / bins);
    std::complex<double> sum;
    for (std::size_t n = 1; n < values.size(); ++n) sum = sum * turn + static_cast<double>(values[n] - values[n - 1]);
    spectrum[bin] = std::abs(sum);
  }
  const double floor = 0.01 * *std::ranges::max_element(spectrum);
  const auto last = std::ranges::find_if(std::views::reverse(spectrum), [&](double size) { return size >= floor; });
  return highest * static_cast<double>(spectrum.rend() - last) / bins;
}

}  // namespace lehmann
