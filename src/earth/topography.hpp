/// Maps of the surface's height, and their means over a patch of any size.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "earth/grid_axis.hpp"
#include "earth/overlay.hpp"

namespace lehmann {

/// Heights [km] in rows from south to north, at geographic latitudes.
struct HeightGrid {
  MapAxes axes;
  std::vector<float> heights;
};

/// ETOPO20, built in.
HeightGrid etopo20();
/// A global grid of 16-bit metres after a mark 0x1234 for the byte order, twice as wide as high: in rows from the north
/// pole southward, each from one step east of Greenwich.
HeightGrid read_binary_topography(const std::filesystem::path& path);
/// The one variable on latitude and longitude in a netCDF file. `notes` gains a line if gaps were filled.
HeightGrid read_netcdf_topography(const std::filesystem::path& path, std::vector<std::string>& notes);

/// The depth of the sea on the same grid. Land and shelves under 50 m deep carry none.
HeightGrid water_above(HeightGrid grid);

/// Each node stands for a flat cell around it, and a table holds the sum of all cells south and west of each corner
/// (Crow 1984, Comput. Graph. 18, 207-212). The mean over any box then costs four look-ups, and is continuous in the
/// box's place. For a box of one cell it is the bilinear interpolant of the nodes.
class Topography {
 public:
  /// Within 1° beyond its edge, a regional grid gives way to `around`, or without one to zero.
  explicit Topography(const HeightGrid& grid, std::shared_ptr<const Topography> around = nullptr);

  /// The mean [km] over a square `footprint` radians wide, or over one cell if that is more.
  [[nodiscard]] double mean(const MapPoint& site, double footprint) const;

 private:
  [[nodiscard]] double box_mean(const MapAxes::Position& centre, double latitude, double footprint) const;
  [[nodiscard]] double sum_before(double north, double east) const;

  MapAxes axes_;
  std::vector<double> sums_;
  std::shared_ptr<const Topography> around_;
};

}  // namespace lehmann
