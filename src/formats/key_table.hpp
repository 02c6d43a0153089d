/// The parts of the table of keys, and the short forms in which they are written.
#pragma once

#include <climits>
#include <initializer_list>
#include <utility>

#include "formats/keys.hpp"

namespace lehmann {

std::vector<Key> kernel_keys();
std::vector<Key> misfit_keys();
std::vector<Key> noise_keys();
std::vector<Key> job_keys();
std::vector<Key> device_keys();

inline constexpr Condition never_counts{"", [](const Parameters&) { return false; }};
inline constexpr int unbounded = INT_MAX;

inline Key flag_key(std::string_view name, bool value, std::string_view help, Condition condition = {}) {
  return {.name = name, .default_value = value, .help = help, .condition = condition};
}

inline Key text_key(std::string_view name, std::string value, std::string_view help, Condition condition = {}) {
  return {.name = name, .default_value = std::move(value), .help = help, .condition = condition};
}

/// A whole number if `value` is one.
inline Key number_key(std::string_view name, Setting value, std::pair<double, double> range, std::string_view help,
                      Condition condition = {}) {
  return {name, std::move(value), help, range.first, range.second, condition};
}

inline Key refused_key(std::string_view name, Setting only_value, std::string_view feature, Condition condition = {}) {
  return {.name = name, .default_value = std::move(only_value), .condition = condition, .missing_feature = feature};
}

/// Their values are not looked at.
inline std::vector<Key> idle_keys(std::initializer_list<std::string_view> names) {
  std::vector<Key> keys;
  for (const std::string_view name : names) keys.push_back(text_key(name, "", "", never_counts));
  return keys;
}

}  // namespace lehmann
