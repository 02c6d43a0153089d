/// Text files of two columns: time and value.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "wave/problem.hpp"

namespace lehmann {

/// The times of a grid, formatted once for any number of traces.
class TimeColumn {
 public:
  explicit TimeColumn(const TimeGrid& grid);

  /// Appends a line for each time. A value has the fewest digits that give the same float again.
  void append_lines(std::span<const float> values, std::string& text) const;

 private:
  std::size_t width_;
  std::string cells_;  ///< All `width_` wide, with the blank that follows.
};

}  // namespace lehmann
