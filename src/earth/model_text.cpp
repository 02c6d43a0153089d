#include "earth/model_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/line_limit.hpp"

namespace lehmann {
namespace {

constexpr std::size_t most_text_bytes = std::size_t{1} << 30;

bool is_blank(char c) { return static_cast<unsigned char>(c) <= ' '; }

std::string range_of(const Quantity& quantity) {
  return fmt::format("{:g} to {:g}{}{}", quantity.least, quantity.most, quantity.unit.empty() ? "" : " ",
                     quantity.unit);
}

}  // namespace

ModelText::ModelText(const std::filesystem::path& path)
    : ModelText(path.string(), read_limited_text(path, most_text_bytes)) {}

ModelText::ModelText(std::string name, std::string text)
    : name_(std::move(name)), text_(std::move(text)), lines_(split_lines(text_)) {}

void ModelText::skip(std::size_t characters) {
  rest_ = {std::find_if_not(rest_.begin() + characters, rest_.end(), is_blank), rest_.end()};
}

bool ModelText::next_line() {
  rest_ = {};
  while (rest_.empty() && line_number_ < std::ssize(lines_)) {
    const std::string_view line = lines_[line_number_++].text;
    rest_ = line.substr(0, line.find('#'));
    skip(0);
  }
  return !rest_.empty();
}

void ModelText::expect_line(std::string_view what) {
  if (!next_line()) fail(fmt::format("the file ends where {} should follow", what));
}

void ModelText::expect_end() {
  if (!rest_.empty() || next_line()) fail(fmt::format("\"{:.40}\" follows the end of the model", rest_));
}

std::string_view ModelText::word(std::string_view what) {
  if (rest_.empty()) fail(fmt::format("the line ends where {} should follow", what));
  const std::string_view found{rest_.begin(), std::ranges::find_if(rest_, is_blank)};
  skip(found.size());
  return found;
}

double ModelText::number(const Quantity& quantity) {
  const std::string_view found = word(quantity.name);
  const std::optional<double> value = parse_number(found);
  if (!value) fail(fmt::format("{} = \"{:.40}\" is not a number", quantity.name, found), range_of(quantity));
  if (*value < quantity.least || *value > quantity.most) {
    fail(fmt::format("{} = {} is out of range", quantity.name, found), range_of(quantity));
  }
  return *value;
}

int ModelText::whole_number(const Quantity& quantity) {
  const double value = number(quantity);
  if (value != std::round(value)) fail(fmt::format("{} = {} is not whole", quantity.name, value), range_of(quantity));
  return static_cast<int>(value);
}

double ModelText::streamed_number(const Quantity& quantity) {
  if (rest_.empty()) expect_line(quantity.name);
  return number(quantity);
}

void ModelText::fail(const std::string& message, const std::string& allowed) const {
  throw InputError(place(), message, allowed);
}

}  // namespace lehmann
