/// What the text files of a run directory have in common: comments, and values as Fortran's list input takes them.
#pragma once

#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "io/text.hpp"

namespace lehmann {

/// A whole text file, with plain blanks for the no-break spaces that come with text copied from a web page. Throws
/// InputError if it cannot be read, is longer than `most_bytes`, or is not text.
std::string read_text_file(const std::string& file, std::size_t most_bytes);

/// The lines that are neither blank nor a comment that starts with # or !, trimmed.
std::vector<Line> content_lines(std::string_view text);

/// The columns of a line, separated by blanks or, if that gives fewer than `expected`, by commas. A decimal comma thus
/// never splits a number of a complete line in two.
std::vector<std::string_view> split_columns(std::string_view line, std::size_t expected);

/// A value without the remark that may follow it.
std::string_view first_word(std::string_view text);
/// The first word as a number, unless more digits follow, as in "1 000".
std::optional<double> leading_number(std::string_view text);

/// A numeric field of a file.
struct Field {
  static constexpr double huge = std::numeric_limits<double>::max();

  std::string_view name, unit;
  double lowest = -huge, highest = huge;

  /// The number that `text` starts with. If it has none, or one out of range, the error names the field's `owner`,
  /// and the result is 0.
  double read(std::string_view text, const Place& place, std::string_view owner, Diagnostics& diagnostics,
              std::string_view hint = {}) const;
};

inline constexpr Field latitude_field{"latitude", "degrees", -90, 90};
inline constexpr Field longitude_field{"longitude", "degrees", -360, 360};

}  // namespace lehmann
