/// The arguments of a call by their names, wherever they are kept: in a group of an HDF5 file, or in NumPy's arrays.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "io/hdf5.hpp"

namespace lehmann {

/// Texts, or numbers of any type and shape. Numbers are read only when they are asked for.
struct NamedArgument {
  hdf5::Shape shape;  ///< Empty for a single value.
  std::vector<std::string> texts;
  /// Fills the values with the box of the extents `count` from `start` on. Texts have no such function.
  std::function<void(const hdf5::Shape& start, const hdf5::Shape& count, std::span<double>)> read;
  std::size_t rows_together = 1;  ///< It is read fastest in multiples of this many along its first axis.

  [[nodiscard]] std::size_t size() const;
};

/// What is not as it should be goes into `diagnostics`, and a stand-in is returned so that the search can go on.
class NamedArguments {
 public:
  Place place;
  std::map<std::string, NamedArgument> given;
  Diagnostics diagnostics;

  void error(const std::string& message, const std::string& allowed) { diagnostics.error(place, message, allowed); }
  [[nodiscard]] bool has(const std::string& name) const { return given.contains(name); }
  /// A name near to a known one is an error, and any other draws a warning.
  void check_names(std::span<const std::string> known);

  /// Null, after an error, unless it is there and holds numbers along this many axes. `what` describes it.
  const NamedArgument* array(const std::string& name, std::size_t axes, const std::string& what);
  /// All of a few, whatever their shape. There are none if it is not given.
  std::vector<double> numbers(const std::string& name, std::size_t most);
  /// Without a fallback it is required, and its stand-in is NaN.
  double number(const std::string& name, std::optional<double> fallback, const std::function<bool(double)>& is_allowed,
                const std::string& allowed);
  double positive(const std::string& name, std::optional<double> fallback, const std::string& unit);
  int integer(const std::string& name, int fallback, int lowest, int highest);
  bool flag(const std::string& name, bool fallback);
  std::vector<std::string> texts(const std::string& name, const std::vector<std::string>& fallback);
};

/// (96, 96, 96), as NumPy prints it.
std::string shape_text(const hdf5::Shape& shape);

/// The datasets of a group. One that holds the text None counts as not given.
NamedArguments read_named_arguments(const hdf5::Group& group, const Place& place);

}  // namespace lehmann
