/// The `key=value` items of a CitcomS input file. Whatever is wrong with a value goes to the diagnostics, and the key
/// then has its default, so that the search for errors can go on.
#pragma once

#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"

namespace lehmann {

class CitcomsKeys {
 public:
  /// The numbers that a key takes.
  struct Range {
    double least, most;
    bool excludes_least;
  };
  static constexpr Range positive{0, 1e30, true}, not_negative{0, 1e30, false};

  /// Messages call the text `file`. The overrides are KEY=VALUE. The diagnostics have to stay in place.
  CitcomsKeys(std::string_view text, std::string file, const std::vector<std::string>& overrides,
              Diagnostics& diagnostics);

  [[nodiscard]] bool has(const std::string& key) const { return items_.contains(key); }
  [[nodiscard]] std::string text(const std::string& key, const std::string& otherwise = {}) const;
  /// on, off or a number.
  [[nodiscard]] bool flag(const std::string& key, bool otherwise = false) const;
  [[nodiscard]] double number(const std::string& key, double otherwise, Range range) const;
  [[nodiscard]] int integer(const std::string& key, int otherwise, int least,
                            int most = std::numeric_limits<int>::max()) const;
  /// One of some integers.
  [[nodiscard]] int choice(const std::string& key, int otherwise, std::initializer_list<int> allowed) const;
  /// How many values a list has; 0 if it is not given.
  [[nodiscard]] int length(const std::string& key) const;
  /// The first `count` of a list, where the key `counter` asks for so many.
  [[nodiscard]] std::vector<double> numbers(const std::string& key, int count, std::string_view counter,
                                            double otherwise, Range range) const;

  /// Whether the key is given; it is an error if not.
  bool require(const std::string& key, std::string_view meaning) const;  // NOLINT(modernize-use-nodiscard)
  /// An error that starts with `key=value`.
  void refuse(const std::string& key, const std::string& reason, const std::string& allowed) const;
  void warn(const std::string& key, const std::string& remark) const;
  [[nodiscard]] Place place(const std::string& key) const;
  [[nodiscard]] Diagnostics& diagnostics() const { return diagnostics_; }

 private:
  struct Item {
    std::string value;
    Place place;
  };
  void read_line(std::string_view line, const Place& place);
  void check_spelling(const std::string& key, const Place& place) const;
  [[nodiscard]] double checked(const std::string& key, std::string_view word, double otherwise, Range range) const;

  std::string file_;
  std::map<std::string, Item> items_;
  Diagnostics& diagnostics_;
};

}  // namespace lehmann
