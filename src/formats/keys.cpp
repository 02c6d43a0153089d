#include "formats/keys.hpp"

#include <fmt/format.h>

#include <climits>
#include <unordered_map>
#include <utility>

#include "io/spelling.hpp"
#include "io/text.hpp"

namespace lehmann {
namespace {

constexpr std::pair<std::string_view, std::string_view> old_spellings[] = {
    {"WRITE_SEISMOGRAMS_BY_MASTER", "WRITE_SEISMOGRAMS_BY_MAIN"},
    {"NZ_DOUGLING_1", "NZ_DOUBLING_1"},
    {"NZ_DOUGLING_2", "NZ_DOUBLING_2"},
    {"NZ_DOUGLING_3", "NZ_DOUBLING_3"},
    {"NZ_DOUGLING_4", "NZ_DOUBLING_4"},
    {"NZ_DOUGLING_5", "NZ_DOUBLING_5"},
};

constexpr std::string_view manual_introduction = R"(# Par_file keys

<!-- Generated from src/formats/key_table.cpp: LEHMANN_UPDATE_DOCS=1 ctest --test-dir build -R KeysManual -->

`DATA/Par_file` has one `KEY = value` a line, in any order and any case. `#` starts a comment. Every key is optional.
`--set KEY=VALUE` on the command line overrides the file.

- Numbers are as in C or Fortran: `20`, `2.5`, `2.5d0`. Logical values are `.true.` and `.false.`, or `T` and `F`.
- If a key is given twice, the first one counts, with a warning.
- An unknown key that resembles a known one is an error. Any other unknown key draws a warning.
- A value that asks for a feature that Lehmann lacks is an error. The log lists the keys that had no effect.
- The older spellings `WRITE_SEISMOGRAMS_BY_MASTER` and `NZ_DOUGLING_n` are accepted.
- Paths count from the run directory.

[files.md](files.md) describes the other input files and the output.
)";

std::string manual_row(const Key& key) {
  std::string meaning(key.help);
  if (!key.missing_feature.empty()) meaning += fmt::format("Asks for {}: not supported.", key.missing_feature);
  if (!key.condition.text.empty()) meaning += fmt::format(" Counts {}.", key.condition.text);
  const std::string value = to_string(key.default_value);
  return fmt::format("| `{}` | {} | {} | {} |\n", key.name, value.empty() ? "none" : "`" + value + "`", key.allowed(),
                     meaning);
}

}  // namespace

std::string to_string(const Setting& setting) {
  if (const bool* flag = std::get_if<bool>(&setting)) return *flag ? ".true." : ".false.";
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, setting);
}

std::string Key::allowed() const {
  if (!missing_feature.empty()) return to_string(default_value);
  if (std::holds_alternative<bool>(default_value)) return ".true. or .false.";
  if (std::holds_alternative<std::string>(default_value)) return "text";
  const std::string_view kind = std::holds_alternative<int>(default_value) ? "a whole number" : "a number";
  if (highest < INT_MAX) return fmt::format("{} from {} to {}", kind, lowest, highest);
  return lowest > INT_MIN ? fmt::format("{} from {} up", kind, lowest) : std::string(kind);
}

const Key* find_key(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string, const Key*> keys;
    for (const KeyGroup& group : key_groups()) {
      for (const Key& key : group.keys) keys[lower_case(key.name)] = &key;
    }
    for (const auto& [old_name, new_name] : old_spellings) keys[lower_case(old_name)] = keys.at(lower_case(new_name));
    return keys;
  }();
  const auto found = by_name.find(lower_case(name));
  return found == by_name.end() ? nullptr : found->second;
}

const Key* nearest_key(std::string_view name) {
  std::vector<std::string> names;
  for (const KeyGroup& group : key_groups()) {
    for (const Key& key : group.keys) names.emplace_back(key.name);
  }
  const std::optional<std::size_t> nearest = nearest_word(name, names);
  return nearest ? find_key(names[*nearest]) : nullptr;
}

std::string keys_manual() {
  std::string manual(manual_introduction);
  for (const KeyGroup& group : key_groups()) {
    manual += fmt::format("\n## {}\n\n", group.title);
    if (group.keys.front().help.empty() && group.keys.front().missing_feature.empty()) {
      for (const Key& key : group.keys)
        manual += fmt::format("`{}`{}\n", key.name, &key == &group.keys.back() ? "." : ",");
    } else {
      manual += "| Key | Default | Allowed | Meaning |\n|---|---|---|---|\n";
      for (const Key& key : group.keys) manual += manual_row(key);
    }
  }
  return manual;
}

}  // namespace lehmann
