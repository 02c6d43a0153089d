/// The settings of a run: the Par_file, the overrides of the command line and the defaults.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "formats/keys.hpp"

namespace lehmann {

class Parameters {
 public:
  /// Every key at its default.
  Parameters() = default;
  /// Reads the text of a Par_file, which messages call `file`, and overrides of the form KEY=VALUE. A key whose value
  /// is refused keeps its default, so that the search for errors can go on.
  Parameters(std::string_view text, std::string file, const std::vector<std::string>& overrides,
             Diagnostics& diagnostics);

  // A name that is not in the table of keys, or has another type there, is a bug and throws.
  [[nodiscard]] bool flag(std::string_view name) const;
  [[nodiscard]] int integer(std::string_view name) const;
  [[nodiscard]] double number(std::string_view name) const;
  [[nodiscard]] const std::string& text(std::string_view name) const;

  [[nodiscard]] bool is_given(std::string_view name) const;
  /// Where the key was given; the whole Par_file if it was not.
  [[nodiscard]] Place place(std::string_view name) const;
  /// "NAME = value", for a message.
  [[nodiscard]] std::string statement(std::string_view name) const;

  /// The keys that have an effect on this run, given or not, in the order of the manual.
  [[nodiscard]] std::vector<std::pair<std::string, Setting>> settings() const;
  /// The keys that were given and have none.
  [[nodiscard]] std::vector<std::string> keys_without_effect() const;

 private:
  struct Entry {
    Setting value;
    Place place;
  };

  void read_statement(std::string_view statement, const Place& place, Diagnostics& diagnostics);
  void refuse_bad_values(Diagnostics& diagnostics);
  [[nodiscard]] const Setting& value(std::string_view name) const;
  [[nodiscard]] bool has_effect(const Key& key) const;

  std::string file_;
  std::map<const Key*, Entry> given_;
};

}  // namespace lehmann
