/// One coordinate of a rectilinear grid.
#pragma once

#include <vector>

namespace lehmann {

class GridAxis {
 public:
  GridAxis() = default;
  /// At least two ascending nodes, at any spacing. A node given twice marks a jump.
  explicit GridAxis(std::vector<double> nodes);
  static GridAxis regular(double first, double step, int count);

  [[nodiscard]] const std::vector<double>& nodes() const { return nodes_; }
  [[nodiscard]] int size() const { return static_cast<int>(nodes_.size()); }
  [[nodiscard]] double mean_step() const { return (nodes_.back() - nodes_.front()) / (size() - 1); }

  /// The coordinate in units of nodes: 2.5 lies halfway from node 2 to node 3. Beyond the ends, that of the end.
  [[nodiscard]] double position(double x) const;
  /// How far a coordinate lies beyond the ends; 0 between them.
  [[nodiscard]] double excess(double x) const;

 private:
  std::vector<double> nodes_;
};

/// The latitudes and longitudes [radians] of a map, regional or global.
class MapAxes {
 public:
  /// A place in units of nodes. On a global map, `east` from the last column up to `columns` lies before the first.
  struct Position {
    double north = 0, east = 0;
    double outside = 0;  ///< The angle [radians] from the edge of the map, whose position this then is.
  };

  /// The longitudes span less than a full circle, and may start anywhere.
  MapAxes(GridAxis latitudes, GridAxis longitudes);

  [[nodiscard]] const GridAxis& latitudes() const { return latitudes_; }
  [[nodiscard]] const GridAxis& longitudes() const { return longitudes_; }
  [[nodiscard]] int rows() const { return latitudes_.size(); }
  [[nodiscard]] int columns() const { return longitudes_.size(); }
  /// Whether the first column follows the last.
  [[nodiscard]] bool wraps() const { return wraps_; }
  [[nodiscard]] bool is_global() const { return wraps_ && reaches_south_ && reaches_north_; }

  [[nodiscard]] Position position(double latitude, double longitude) const;

 private:
  GridAxis latitudes_, longitudes_;
  bool wraps_, reaches_south_, reaches_north_;
};

/// Falls from 1 at x = 0 to 0 at x = 1 along half a cosine, and stays there.
double cosine_taper(double x);

}  // namespace lehmann
