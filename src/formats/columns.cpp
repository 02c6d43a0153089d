#include "formats/columns.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

namespace lehmann {
namespace {

/// Readers take the start and the interval from the first two lines, so these get as many decimals as they need.
int decimals_for(const TimeGrid& grid) {
  constexpr int fewest = 3, most = 9;
  for (int decimals = fewest; decimals < most; ++decimals) {
    const double scale = std::pow(10.0, decimals);
    const auto is_exact = [&](double time) { return std::abs(std::remainder(time * scale, 1)) < 1e-11 * scale; };
    if (is_exact(grid.start) && is_exact(grid.interval)) return decimals;
  }
  return most;
}

}  // namespace

TimeColumn::TimeColumn(const TimeGrid& grid) {
  const int decimals = decimals_for(grid);
  width_ = 1 + std::max(fmt::formatted_size("{:.{}f}", grid.start, decimals),
                        fmt::formatted_size("{:.{}f}", grid.end(), decimals));
  for (int n = 0; n < grid.samples; ++n) {
    const double time = std::abs(grid.time(n)) < 1e-10 ? 0 : grid.time(n);  // not -0.000
    fmt::format_to(std::back_inserter(cells_), "{:{}.{}f} ", time, width_ - 1, decimals);
  }
}

void TimeColumn::append_lines(std::span<const float> values, std::string& text) const {
  constexpr std::size_t longest_value = 24;
  const std::size_t start = text.size();
  text.resize(start + values.size() * (width_ + longest_value));
  char* end = text.data() + start;
  const char* cell = cells_.data();
  for (const float value : values) {
    end = fmt::format_to(std::copy_n(cell, width_, end), FMT_COMPILE("{}"), value);
    *end++ = '\n';
    cell += width_;
  }
  text.resize(end - text.data());
}

}  // namespace lehmann
