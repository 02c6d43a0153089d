#include "formats/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <optional>
#include <stdexcept>

#include "formats/fields.hpp"
#include "io/text.hpp"

namespace lehmann {
namespace {

constexpr std::string_view command_line = "--set";

const Key& known_key(std::string_view name) {
  const Key* key = find_key(name);
  if (key == nullptr) throw std::logic_error(fmt::format("{} is not in the table of keys", name));
  return *key;
}

std::optional<Setting> parse_logical(std::string_view word) {
  if (word.starts_with('.')) word.remove_prefix(1);
  if (word.ends_with('.')) word.remove_suffix(1);
  const std::string lower = lower_case(word);
  if (lower == "true" || lower == "t") return true;
  if (lower == "false" || lower == "f") return false;
  return std::nullopt;
}

/// `text` as a value of the same type as `like`.
std::optional<Setting> parse_setting(std::string_view text, const Setting& like) {
  if (std::holds_alternative<std::string>(like)) return text.empty() ? like : std::string(unquoted(text));
  if (std::holds_alternative<bool>(like)) return parse_logical(first_word(text));
  const std::optional<double> number = leading_number(text);
  if (!number) return std::nullopt;
  if (std::holds_alternative<double>(like)) return *number;
  if (*number != std::floor(*number) || std::abs(*number) > INT_MAX) return std::nullopt;
  return static_cast<int>(*number);
}

std::string_view type_name(const Setting& setting) {
  if (std::holds_alternative<bool>(setting)) return "a logical value";
  return std::holds_alternative<int>(setting) ? "a whole number" : "a number";
}

bool is_in_range(const Setting& value, const Key& key) {
  const auto within = [&](double number) { return key.lowest <= number && number <= key.highest; };
  if (const int* whole = std::get_if<int>(&value)) return within(*whole);
  if (const double* number = std::get_if<double>(&value)) return within(*number);
  return true;
}

}  // namespace

Parameters::Parameters(std::string_view text, std::string file, const std::vector<std::string>& overrides,
                       Diagnostics& diagnostics)
    : file_(std::move(file)) {
  // The first mention of a key counts, so the overrides come first, from the last one back.
  for (auto override = overrides.rbegin(); override != overrides.rend(); ++override) {
    read_statement(*override, {std::string(command_line)}, diagnostics);
  }
  for (const Line& line : content_lines(text)) {
    read_statement(line.text.substr(0, line.text.find('#')), {file_, line.number}, diagnostics);
  }
  if (given_.empty()) diagnostics.warning({file_}, "sets no key, so all have their defaults");
  refuse_bad_values(diagnostics);
}

void Parameters::read_statement(std::string_view statement, const Place& place, Diagnostics& diagnostics) {
  const std::size_t equals = statement.find('=');
  if (equals == std::string_view::npos) {
    // Prose may stand between the keys, but a key that has lost its sign must not pass for prose.
    const std::string message = fmt::format("{} has no \"=\"", in_quotes(statement));
    const std::string_view word = statement.substr(0, statement.find_first_of(" \t:;,"));
    const bool is_meant = place.file == command_line || find_key(word) != nullptr;
    return is_meant ? diagnostics.error(place, message, "KEY = value")
                    : diagnostics.warning(place, message + " and is ignored");
  }

  const std::string_view name = trimmed(statement.substr(0, equals)), text = trimmed(statement.substr(equals + 1));
  const Key* key = find_key(name);
  if (key == nullptr) {
    const std::string message = fmt::format("the key {} is unknown", in_quotes(name));
    if (const Key* nearest = nearest_key(name)) {
      return diagnostics.error(place, fmt::format("{}: is it {}?", message, nearest->name), "the keys of docs/keys.md");
    }
    return diagnostics.warning(place, message + " and is ignored");
  }

  const std::optional<Setting> value = parse_setting(text, key->default_value);
  if (const auto earlier = given_.find(key); earlier != given_.end()) {
    const Entry& first = earlier->second;
    if (first.place.file == command_line || value == first.value) return;
    return diagnostics.warning(place, fmt::format("{} is given again; line {} counts, with {}", key->name,
                                                  first.place.line, to_string(first.value)));
  }
  if (!value) {
    return diagnostics.error(
        place, fmt::format("{} = {} is not {}", key->name, in_quotes(text), type_name(key->default_value)),
        key->allowed());
  }
  given_[key] = {*value, place};
}

void Parameters::refuse_bad_values(Diagnostics& diagnostics) {
  std::vector<const Key*> refused;
  for (const auto& [key, entry] : given_) {
    const bool is_bad =
        key->missing_feature.empty() ? !is_in_range(entry.value, *key) : entry.value != key->default_value;
    if (is_bad && has_effect(*key)) refused.push_back(key);
  }
  std::ranges::sort(refused, [&](const Key* a, const Key* b) {
    return std::pair(given_.at(a).place.line, a->name) < std::pair(given_.at(b).place.line, b->name);
  });
  for (const Key* key : refused) {
    const std::string fault = key->missing_feature.empty()
                                  ? "is out of range"
                                  : fmt::format("asks for {}, which Lehmann does not support", key->missing_feature);
    diagnostics.error(place(key->name), fmt::format("{} {}", statement(key->name), fault), key->allowed());
    given_.erase(key);
  }
  if (!refused.empty()) refuse_bad_values(diagnostics);  // the defaults may have given other keys an effect
}

const Setting& Parameters::value(std::string_view name) const {
  const Key& key = known_key(name);
  auto found = given_.find(&key);
  if (found == given_.end() && !key.twin.empty()) found = given_.find(&known_key(key.twin));
  return found == given_.end() ? key.default_value : found->second.value;
}

bool Parameters::has_effect(const Key& key) const {
  return key.condition.holds == nullptr || key.condition.holds(*this);
}

bool Parameters::flag(std::string_view name) const { return std::get<bool>(value(name)); }
int Parameters::integer(std::string_view name) const { return std::get<int>(value(name)); }
double Parameters::number(std::string_view name) const { return std::get<double>(value(name)); }
const std::string& Parameters::text(std::string_view name) const { return std::get<std::string>(value(name)); }

bool Parameters::is_given(std::string_view name) const { return given_.contains(&known_key(name)); }

Place Parameters::place(std::string_view name) const {
  return is_given(name) ? given_.at(&known_key(name)).place : Place{file_};
}

std::string Parameters::statement(std::string_view name) const {
  return fmt::format("{} = {}", name, to_string(value(name)));
}

std::vector<std::pair<std::string, Setting>> Parameters::settings() const {
  std::vector<std::pair<std::string, Setting>> used;
  for (const KeyGroup& group : key_groups()) {
    for (const Key& key : group.keys) {
      if (has_effect(key)) used.emplace_back(key.name, value(key.name));
    }
  }
  return used;
}

std::vector<std::string> Parameters::keys_without_effect() const {
  std::vector<std::string> names;
  for (const KeyGroup& group : key_groups()) {
    for (const Key& key : group.keys) {
      if (given_.contains(&key) && !has_effect(key)) names.emplace_back(key.name);
    }
  }
  return names;
}

}  // namespace lehmann
