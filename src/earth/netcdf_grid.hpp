/// A netCDF file as variables on latitude, longitude and perhaps depth, whatever the order and direction of its axes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "earth/grid_axis.hpp"
#include "earth/netcdf_file.hpp"

namespace lehmann {

/// The most nodes that a grid may have. The Earth's surface at 1' has 233 million.
inline constexpr std::size_t most_grid_nodes = std::size_t{1} << 28;

/// The size [km] of a unit of length, in any usual spelling.
std::optional<double> length_unit(const std::string& spelling);

class NetcdfGrid {
 public:
  enum class Kind { surface, volume };

  NetcdfGrid(const std::filesystem::path& path, Kind kind);

  [[nodiscard]] const MapAxes& map() const { return map_; }
  /// Of a volume [km].
  [[nodiscard]] const GridAxis& depths() const { return depths_; }
  /// Whether depths count from the terrain, not from sea level.
  [[nodiscard]] bool depths_follow_terrain() const { return depths_follow_terrain_; }

  /// Those that lie on the grid.
  [[nodiscard]] const std::vector<NetcdfVariable>& variables() const { return variables_; }
  [[nodiscard]] std::string variable_names() const;
  /// In maps from the top down, each in rows from south to north and west to east. NaN marks a missing value.
  [[nodiscard]] std::vector<float> read(const NetcdfVariable& variable) const;

  /// The place of a value of `read`, as in "at latitude 10, longitude 20, depth 30 km".
  [[nodiscard]] std::string describe(std::size_t node) const;
  [[noreturn]] void fail(const std::string& message, const std::string& allowed = {}) const {
    file_.fail(message, allowed);
  }

 private:
  /// How one of our axes lies in the file.
  struct StoredAxis {
    int dimension = -1;
    std::vector<std::size_t> order{0};  ///< The index in the file of each of our nodes.
  };

  [[nodiscard]] GridAxis read_depths();
  [[nodiscard]] MapAxes read_map();
  [[nodiscard]] GridAxis sorted_axis(const NetcdfVariable& variable, std::vector<double> nodes,
                                     StoredAxis& stored) const;

  NetcdfFile file_;
  std::vector<NetcdfVariable> variables_;
  StoredAxis stored_depths_, stored_latitudes_, stored_longitudes_;
  bool depths_follow_terrain_ = false;
  GridAxis depths_;
  MapAxes map_;
};

}  // namespace lehmann
