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

/// A text without the single or double quotes around it, if it has them.
std::string_view unquoted(std::string_view text);
/// A user's text for a message: in quotes, cut short if it is long, with anything but printable ASCII as \xNN.
std::string in_quotes(std::string_view text);
/// A user's text as part of a file's name: anything but letters, digits and the `kept` characters becomes %NN.
std::string percent_encoded(std::string_view text, std::string_view kept);

/// How many characters have to be added, dropped, changed or swapped with a neighbour to turn one word into another.
std::size_t edit_distance(std::string_view from, std::string_view to);

}  // namespace lehmann
