#include "formats/named_arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "io/spelling.hpp"

namespace lehmann {

std::size_t NamedArgument::size() const {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
}

std::string shape_text(const hdf5::Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

void NamedArguments::check_names(std::span<const std::string> known) {
  for (const auto& [name, argument] : given) {
    if (std::ranges::find(known, name) != known.end()) continue;
    if (const std::string hint = suggestion(name, known); hint.empty()) {
      diagnostics.warning(place, fmt::format("{} is not an argument, and is ignored", name));
    } else {
      error(fmt::format("{} is not an argument{}", name, hint), {});
    }
  }
}

const NamedArgument* NamedArguments::array(const std::string& name, std::size_t axes, const std::string& what) {
  if (!has(name)) {
    error(name + " is missing", what);
  } else if (const NamedArgument& argument = given.at(name); !argument.read) {
    error(name + " holds text", what);
  } else if (argument.shape.size() != axes) {
    error(fmt::format("{} has the shape {}", name, shape_text(argument.shape)), what);
  } else {
    return &argument;
  }
  return nullptr;
}

std::vector<double> NamedArguments::numbers(const std::string& name, std::size_t most) {
  if (!has(name)) return {};
  const NamedArgument& argument = given.at(name);
  const std::string allowed = most == 1 ? "one number" : fmt::format("up to {} numbers", most);
  if (!argument.read) {
    error(fmt::format("{} = \"{}\" is text", name, fmt::join(argument.texts, ", ")), allowed);
  } else if (argument.size() > most || argument.size() == 0) {
    error(fmt::format("{} has the shape {}", name, shape_text(argument.shape)), allowed);
  } else {
    std::vector<double> values(argument.size());
    argument.read(hdf5::Shape(argument.shape.size()), argument.shape, values);
    return values;
  }
  return {};
}

double NamedArguments::number(const std::string& name, std::optional<double> fallback,
                              const std::function<bool(double)>& is_allowed, const std::string& allowed) {
  if (!has(name) && !fallback) error(name + " is missing", allowed);
  for (const double value : numbers(name, 1)) {
    if (std::isfinite(value) && is_allowed(value)) return value;
    error(fmt::format("{} = {} is out of range", name, value), allowed);
  }
  return fallback.value_or(std::numeric_limits<double>::quiet_NaN());
}

double NamedArguments::positive(const std::string& name, std::optional<double> fallback, const std::string& unit) {
  return number(name, fallback, [](double value) { return value > 0; }, "a positive number, in " + unit);
}

int NamedArguments::integer(const std::string& name, int fallback, int lowest, int highest) {
  const auto is_allowed = [&](double value) {
    return value == std::floor(value) && value >= lowest && value <= highest;
  };
  return static_cast<int>(
      number(name, fallback, is_allowed, fmt::format("a whole number from {} to {}", lowest, highest)));
}

bool NamedArguments::flag(const std::string& name, bool fallback) {
  return number(name, fallback ? 1 : 0, [](double value) { return value == 0 || value == 1; }, "True or False") != 0;
}

std::vector<std::string> NamedArguments::texts(const std::string& name, const std::vector<std::string>& fallback) {
  if (!has(name)) return fallback;
  const NamedArgument& argument = given.at(name);
  if (!argument.read || argument.size() == 0) return argument.texts;
  error(name + " holds numbers", "text");
  return fallback;
}

NamedArguments read_named_arguments(const hdf5::Group& group, const Place& place) {
  NamedArguments arguments{.place = place};
  for (const std::string& name : group.names()) {
    const hdf5::Dataset dataset = group.dataset(name);
    NamedArgument argument{.shape = dataset.shape_or_none(), .rows_together = dataset.chunk_rows()};
    if (dataset.is_text()) {
      argument.texts = dataset.read_texts();
      if (argument.texts == std::vector<std::string>{"None"}) continue;
    } else {
      argument.read = std::bind_front(&hdf5::Dataset::read_box, dataset);
    }
    arguments.given.emplace(name, std::move(argument));
  }
  return arguments;
}

}  // namespace lehmann
