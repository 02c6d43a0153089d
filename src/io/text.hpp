/// Text files as lines that know their place, and the words and numbers in them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"

namespace lehmann {

/// A whole file. Throws InputError if it cannot be read or is longer than `most_bytes`.
std::string read_file(const std::filesystem::path& path, std::size_t most_bytes);

struct Line {
  std::string_view text;  ///< Without its line end.
  int number = 0;         ///< From 1.
};

/// The lines of a text, which may start with a byte-order mark and end its lines in LF, CRLF or CR.
std::vector<Line> split_lines(std::string_view text);

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);
/// The runs of characters between blanks and tabs.
std::vector<std::string_view> split_words(std::string_view text);

/// A whole word as a finite number, as C or Fortran writes it: 2.5, +1., 2.5d0.
std::optional<double> parse_number(std::string_view word);

}  // namespace lehmann
