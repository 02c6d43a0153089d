/// Reading a model's text file word by word, with errors that name the line.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "io/text.hpp"

namespace lehmann {

/// The values that a quantity may take.
struct Quantity {
  std::string_view name;
  double least = 0, most = 0;
  std::string_view unit;
};

/// A cursor in a text. It passes over blank lines, and over comments from # to the end of a line.
class ModelText {
 public:
  /// A file of up to 1 GiB.
  explicit ModelText(const std::filesystem::path& path);
  ModelText(std::string name, std::string text);
  ModelText(const ModelText&) = delete;
  ModelText& operator=(const ModelText&) = delete;

  /// Moves to the start of the next line, if there is one.
  bool next_line();
  /// The same, but the end of the text is an error that names what is missing.
  void expect_line(std::string_view what);
  /// It is an error if a word is left.
  void expect_end();

  /// What is still unread of this line, without blanks at its start.
  [[nodiscard]] std::string_view rest() const { return rest_; }
  /// The next word of this line.
  std::string_view word(std::string_view what);
  double number(const Quantity& quantity);
  int whole_number(const Quantity& quantity);
  /// The next number, on this line or a later one.
  double streamed_number(const Quantity& quantity);

  [[nodiscard]] Place place() const { return {name_, line_number_}; }
  [[noreturn]] void fail(const std::string& message, const std::string& allowed = {}) const;

 private:
  void skip(std::size_t characters);

  std::string name_, text_;
  std::vector<Line> lines_;
  int line_number_ = 0;
  std::string_view rest_;
};

}  // namespace lehmann
