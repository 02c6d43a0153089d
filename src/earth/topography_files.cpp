/// The sources of topography: the built-in grid, binary grids and netCDF.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "base/units.hpp"
#include "earth/gaps.hpp"
#include "earth/netcdf_grid.hpp"
#include "earth/topography.hpp"
#include "io/text.hpp"

namespace lehmann {
namespace embedded {
extern const std::string_view etopo20_grid;
}

namespace {

/// The 16-bit integer at an index.
std::int16_t short_at(std::string_view bytes, std::size_t index, bool big_endian) {
  const auto byte = [&](bool second) { return static_cast<std::uint8_t>(bytes[2 * index + (second ? 1 : 0)]); };
  return static_cast<std::int16_t>(byte(big_endian) | byte(!big_endian) << 8);
}

/// A global grid with `rows` rows and twice as many columns, whose first node lies so many steps from the south pole
/// and from Greenwich. `metres(row, column)` gives the heights.
template <class Heights>
HeightGrid global_height_grid(int rows, double offset, const Heights& metres) {
  const double step = pi / rows;
  HeightGrid grid{
      {GridAxis::regular(offset * step - pi / 2, step, rows), GridAxis::regular(offset * step, step, 2 * rows)}};
  const std::size_t columns = grid.axes.columns();
  grid.heights.resize(rows * columns);
  for (std::size_t row = 0; row < columns / 2; ++row) {
    for (std::size_t column = 0; column < columns; ++column)
      grid.heights[row * columns + column] = static_cast<float>(metre * metres(row, column));
  }
  return grid;
}

}  // namespace

HeightGrid etopo20() {
  return global_height_grid(540, 0.5, [](std::size_t row, std::size_t column) {
    return short_at(embedded::etopo20_grid, row * 1080 + column, false);
  });
}

HeightGrid read_binary_topography(const std::filesystem::path& path) {
  const std::string bytes = read_file(path, 2 * most_grid_nodes + 2);
  const auto rows = static_cast<std::size_t>(std::sqrt(static_cast<double>(bytes.size()) / 4));
  const bool big_endian = bytes.starts_with("\x12\x34");
  if (rows < 2 || bytes.size() != 4 * rows * rows + 2 || short_at(bytes, 0, big_endian) != 0x1234) {
    throw InputError({path.string()}, fmt::format("is no grid of topography ({} bytes)", bytes.size()),
                     "netCDF, or the mark 0x1234 and 2n by n 16-bit elevations: 29160002 bytes at 4 minutes of arc");
  }
  return global_height_grid(static_cast<int>(rows), 1, [&](std::size_t row, std::size_t column) {
    return short_at(bytes, 1 + (rows - 1 - row) * 2 * rows + column, big_endian);
  });
}

HeightGrid read_netcdf_topography(const std::filesystem::path& path, std::vector<std::string>& notes) {
  const NetcdfGrid file(path, NetcdfGrid::Kind::surface);
  const auto& variables = file.variables();
  auto variable = std::ranges::find_if(variables, [](const NetcdfVariable& v) {
    constexpr std::array names{"z", "elevation", "topography", "topo", "height", "altitude"};
    return std::ranges::find(names, v.name) != names.end();
  });
  if (variables.size() == 1) variable = variables.begin();
  if (variable == variables.end()) {
    file.fail(fmt::format("has the variables {}", file.variable_names()),
              "just one, or one named z, elevation, topography, topo, height or altitude");
  }
  const std::optional<double> unit = variable->text("units").empty() ? metre : length_unit(variable->text("units"));
  if (!unit) file.fail(fmt::format("{} has the units \"{}\"", variable->name, variable->text("units")), "m or km");

  HeightGrid grid{file.map(), file.read(*variable)};
  const double scale = variable->text("positive") == "down" ? -*unit : *unit;
  for (std::size_t node = 0; node < grid.heights.size(); ++node) {
    float& height = grid.heights[node];
    height *= static_cast<float>(scale);
    if (std::abs(height) > 50) {
      file.fail(fmt::format("{} = {:g} km {}", variable->name, height, file.describe(node)),
                "-50 to 50 km (are the units right, and missing values declared?)");
    }
  }
  const std::size_t gaps = fill_gaps(grid.axes, grid.heights);
  if (std::isnan(grid.heights.front())) file.fail(fmt::format("{} has no values", variable->name));
  if (gaps > 0) notes.push_back(fmt::format("{} missing elevations are filled from their neighbours", gaps));
  return grid;
}

}  // namespace lehmann
