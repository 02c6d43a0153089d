#include "earth/netcdf_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/units.hpp"

namespace lehmann {
namespace {

bool has_part(const std::string& text, std::string_view part) { return text.contains(part); }

/// The coordinate with one of these names, or else with units that contain `unit_mark`.
const NetcdfVariable& find_coordinate(const NetcdfGrid& grid, std::initializer_list<std::string_view> names,
                                      std::string_view unit_mark = {}) {
  const NetcdfVariable* best = nullptr;
  std::ptrdiff_t best_rank = std::ssize(names) + 1;
  for (const NetcdfVariable& variable : grid.variables()) {
    const auto rank = std::ranges::find(names, variable.name) - names.begin();
    const bool fits = rank < std::ssize(names) || (!unit_mark.empty() && has_part(variable.text("units"), unit_mark));
    if (variable.dimensions.size() != 1 || !fits || rank >= best_rank) continue;
    best = &variable;
    best_rank = rank;
  }
  if (best == nullptr) {
    grid.fail(fmt::format("has no {} axis among its variables {}", *names.begin(), grid.variable_names()),
              fmt::format("a variable of one dimension named {}", fmt::join(names, ", ")));
  }
  if (best->lengths.front() < 2 || best->lengths.front() > most_grid_nodes / 2) {
    grid.fail(fmt::format("the axis {} has {} nodes", best->name, best->lengths.front()),
              fmt::format("2 to {}", most_grid_nodes / 2));
  }
  return *best;
}

/// Every value of a coordinate, times `scale`, has to lie within ±`most`.
std::vector<double> read_coordinate(const NetcdfFile& file, const NetcdfVariable& variable, double scale, double most) {
  std::vector<double> nodes = file.read(variable);
  for (double& node : nodes) {
    if (!(std::abs(node * scale) <= most * (1 + 1e-6))) {
      file.fail(fmt::format("{} = {:g} is out of range", variable.name, node),
                fmt::format("{0:g} to {1:g}", -most / std::abs(scale), most / std::abs(scale)));
    }
    node *= scale;
  }
  return nodes;
}

}  // namespace

std::optional<double> length_unit(const std::string& spelling) {
  const std::string_view unit = std::string_view(spelling).substr(0, spelling.find_last_not_of('s') + 1);
  if (unit == "m" || unit == "meter" || unit == "metre") return metre;
  if (unit == "km" || unit == "kilometer" || unit == "kilometre") return 1;
  return std::nullopt;
}

NetcdfGrid::NetcdfGrid(const std::filesystem::path& path, Kind kind)
    : file_(path),
      variables_(file_.variables()),
      depths_(kind == Kind::volume ? read_depths() : GridAxis()),
      map_(read_map()) {
  const double nodes = 1.0 * map_.rows() * map_.columns() * std::max(depths_.size(), 1);
  if (nodes > most_grid_nodes) fail(fmt::format("has {} nodes", nodes), fmt::format("at most {}", most_grid_nodes));

  // A variable lies on the grid if it has each axis once, and no further dimension of more than one node.
  std::vector axes{stored_latitudes_.dimension, stored_longitudes_.dimension};
  if (kind == Kind::volume) axes.push_back(stored_depths_.dimension);
  const std::string all_names = variable_names();
  std::erase_if(variables_, [&](const NetcdfVariable& variable) {
    std::vector<int> dimensions;
    for (std::size_t i = 0; i < variable.lengths.size(); ++i) {
      if (variable.lengths[i] != 1) dimensions.push_back(variable.dimensions[i]);
    }
    return !std::ranges::is_permutation(dimensions, axes);
  });
  if (variables_.empty())
    fail(fmt::format("none of the variables {} lies on a grid of its {} axes", all_names, axes.size()));
}

GridAxis NetcdfGrid::sorted_axis(const NetcdfVariable& variable, std::vector<double> nodes, StoredAxis& stored) const {
  stored = {variable.dimensions.front(), std::vector<std::size_t>(nodes.size())};
  std::ranges::iota(stored.order, 0);
  if (nodes.front() > nodes.back()) {
    std::ranges::reverse(nodes);
    std::ranges::reverse(stored.order);
  }
  const auto turn = std::ranges::is_sorted_until(nodes);
  if (turn != nodes.end() || nodes.front() == nodes.back()) {
    const std::size_t index = turn == nodes.end() ? 1 : stored.order[turn - nodes.begin()];
    fail(fmt::format("the axis {} is out of order at index {}", variable.name, index),
         "values that rise, or that fall");
  }
  return GridAxis(std::move(nodes));
}

GridAxis NetcdfGrid::read_depths() {
  const NetcdfVariable& variable = find_coordinate(*this, {"depth", "dep", "z"});
  // EMC files also state these for the whole file, and some only there.
  const auto stated = [&](const std::string& attribute) {
    const std::string own = variable.text(attribute);
    return own.empty() ? file_.text(("geospatial_vertical_" + attribute).c_str()) : own;
  };
  const auto unit = length_unit(stated("units"));
  if (!unit) fail(fmt::format("{} has the units \"{}\"", variable.name, stated("units")), "m or km");
  const std::string description = variable.text("long_name");
  depths_follow_terrain_ = has_part(description, "depth") && has_part(description, "surface");
  const double scale = stated("positive") == "up" ? -*unit : *unit;
  return sorted_axis(variable, read_coordinate(file_, variable, scale, 1e4), stored_depths_);
}

MapAxes NetcdfGrid::read_map() {
  const NetcdfVariable& latitude = find_coordinate(*this, {"latitude", "lat", "y"}, "north");
  const NetcdfVariable& longitude = find_coordinate(*this, {"longitude", "lon", "x"}, "east");
  for (const NetcdfVariable* axis : {&latitude, &longitude}) {
    if (length_unit(axis->text("units")))
      fail(fmt::format("the axis {} is in {}", axis->name, axis->text("units")), "degrees of latitude and longitude");
  }
  std::vector<double> eastings = read_coordinate(file_, longitude, degree, 4 * pi);
  for (std::size_t i = 1; i < eastings.size(); ++i) {  // 170, 180, -170 becomes 170, 180, 190
    const double step = eastings[i] - eastings[i - 1];
    if (eastings.size() > 2 && std::abs(step) > 1.01 * pi) eastings[i] -= 2 * pi * std::round(step / (2 * pi));
  }
  const GridAxis all = sorted_axis(longitude, std::move(eastings), stored_longitudes_);
  // Columns that start a second turn repeat the first ones.
  eastings = all.nodes();
  const double full_turn = eastings.front() + 2 * pi - all.mean_step() / 10;
  eastings.erase(std::lower_bound(eastings.begin() + 2, eastings.end(), full_turn), eastings.end());
  stored_longitudes_.order.resize(eastings.size());
  return {sorted_axis(latitude, read_coordinate(file_, latitude, degree, pi / 2), stored_latitudes_),
          GridAxis(std::move(eastings))};
}

std::string NetcdfGrid::variable_names() const {
  std::vector<std::string_view> names;
  names.reserve(variables_.size());
  for (const NetcdfVariable& variable : variables_) names.emplace_back(variable.name);
  return fmt::format("({})", fmt::join(names, ", "));
}

std::vector<float> NetcdfGrid::read(const NetcdfVariable& variable) const {
  const auto stride = [&](const StoredAxis& axis) {
    std::size_t product = 1;
    for (std::size_t i = variable.lengths.size(); i-- > 0 && variable.dimensions[i] != axis.dimension;)
      product *= variable.lengths[i];
    return product;
  };
  const std::size_t down = stride(stored_depths_), north = stride(stored_latitudes_), east = stride(stored_longitudes_);
  const std::vector<double> stored = file_.read(variable);
  std::vector<float> values;
  values.reserve(stored.size());
  for (const std::size_t level : stored_depths_.order) {
    for (const std::size_t row : stored_latitudes_.order) {
      for (const std::size_t column : stored_longitudes_.order)
        values.push_back(static_cast<float>(stored[level * down + row * north + column * east]));
    }
  }
  return values;
}

std::string NetcdfGrid::describe(std::size_t node) const {
  const std::size_t columns = map_.columns(), rows = map_.rows();
  std::string text =
      fmt::format("at latitude {:g}, longitude {:g}", map_.latitudes().nodes()[node / columns % rows] / degree,
                  map_.longitudes().nodes()[node % columns] / degree);
  if (depths_.size() > 0) text += fmt::format(", depth {:g} km", depths_.nodes()[node / (columns * rows)]);
  return text;
}

}  // namespace lehmann
