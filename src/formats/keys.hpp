/// The keys of the Par_file. One table gives the reader its rules and the manual its text.
#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace lehmann {

class Parameters;

/// The value of a key: a logical, a whole number, a number or a text.
using Setting = std::variant<bool, int, double, std::string>;

/// As a Par_file spells it.
std::string to_string(const Setting& setting);

/// When a key has an effect on a run.
struct Condition {
  std::string_view text;
  bool (*holds)(const Parameters&) = nullptr;  ///< Null for a key that always has one.
};

struct Key {
  std::string_view name;
  Setting default_value;  ///< Its type is the key's.
  std::string_view help;
  double lowest = 0, highest = 0;  ///< Of a numeric key, inclusive.
  Condition condition;
  /// If not empty, any value but the default asks for this feature, which Lehmann lacks, and is refused.
  std::string_view missing_feature;
  std::string_view twin;  ///< If not empty, a key whose value, when given, comes before the default.

  /// The values that it takes, in words.
  [[nodiscard]] std::string allowed() const;
};

struct KeyGroup {
  std::string_view title;
  std::vector<Key> keys;
  bool shapes_waves = false;  ///< Its keys set the forward field, and not only what is made of it.
};

const std::vector<KeyGroup>& key_groups();

/// The key with this name, or with this as an older spelling, in any case. Null if there is none.
const Key* find_key(std::string_view name);
/// The key that `name` is likely a misspelling of. Null if none is near.
const Key* nearest_key(std::string_view name);

/// The text of docs/keys.md.
std::string keys_manual();

}  // namespace lehmann
