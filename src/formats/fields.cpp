#include "formats/fields.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/line_limit.hpp"

namespace lehmann {

std::string read_text_file(const std::string& file, std::size_t most_bytes) {
  std::string text = read_limited_text(file, most_bytes);
  if (text.contains('\0')) {
    throw InputError({file}, "has zero bytes in it: is it binary, or UTF-16?", "text in ASCII or UTF-8");
  }
  constexpr std::string_view no_break_space = "\xC2\xA0";
  for (std::size_t at = 0; (at = text.find(no_break_space, at)) != std::string::npos;) text.replace(at, 2, "  ");
  return text;
}

std::vector<Line> content_lines(std::string_view text) {
  std::vector<Line> lines = split_lines(text);
  for (Line& line : lines) line.text = trimmed(line.text);
  std::erase_if(lines,
                [](const Line& line) { return line.text.empty() || line.text[0] == '#' || line.text[0] == '!'; });
  return lines;
}

std::vector<std::string_view> split_columns(std::string_view line, std::size_t expected) {
  std::vector<std::string_view> columns = split_words(line);
  const auto commas = static_cast<std::size_t>(std::ranges::count(line, ','));
  if (columns.size() < expected && commas + 1 >= expected) {
    columns.clear();
    for (std::size_t begin = 0, end = 0; end != std::string_view::npos; begin = end + 1) {
      end = line.find(',', begin);
      columns.push_back(trimmed(line.substr(begin, end - begin)));
    }
  }
  for (std::string_view& column : columns) {
    if (column.ends_with(',')) column.remove_suffix(1);
    column = unquoted(column);
  }
  return columns;
}

std::string_view first_word(std::string_view text) {
  text = trimmed(text);
  text = text.substr(0, text.find_first_of(" \t!#"));
  return text.ends_with(',') ? text.substr(0, text.size() - 1) : text;
}

std::optional<double> leading_number(std::string_view text) {
  const std::string_view word = first_word(text), rest = trimmed(trimmed(text).substr(word.size()));
  if (!rest.empty() && rest[0] >= '0' && rest[0] <= '9') return std::nullopt;
  return parse_number(word);
}

double Field::read(std::string_view text, const Place& place, std::string_view owner, Diagnostics& diagnostics,
                   std::string_view hint) const {
  const std::optional<double> value = leading_number(text);
  if (value && lowest <= *value && *value <= highest) return *value;

  std::string allowed = highest < huge   ? fmt::format("{} to {} {}", lowest, highest, unit)
                        : lowest > -huge ? fmt::format("{} {} or more", lowest, unit)
                                         : fmt::format("a number{}{}", unit.empty() ? "" : ", in ", unit);
  if (!hint.empty()) allowed = fmt::format("{} ({})", trimmed(allowed), hint);
  diagnostics.error(place,
                    value ? fmt::format("{} = {} for {} is out of range", name, first_word(text), owner)
                          : fmt::format("{} = {} for {} is not a number", name, in_quotes(trimmed(text)), owner),
                    allowed);
  return 0;
}

}  // namespace lehmann
