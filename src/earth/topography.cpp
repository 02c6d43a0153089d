#include "earth/topography.hpp"

#include <algorithm>
#include <cmath>

#include "base/units.hpp"

namespace lehmann {

HeightGrid water_above(HeightGrid grid) {
  constexpr double least_depth = 50.001 * metre;
  for (float& height : grid.heights) height = height < -least_depth ? -height : 0;
  return grid;
}

Topography::Topography(const HeightGrid& grid, std::shared_ptr<const Topography> around)
    : axes_(grid.axes), around_(std::move(around)) {
  const std::size_t rows = axes_.rows(), columns = axes_.columns(), stride = columns + 1;
  sums_.resize((rows + 1) * stride);
  for (std::size_t row = 0; row < rows; ++row) {
    double along_row = 0;
    for (std::size_t column = 0; column < columns; ++column) {
      along_row += grid.heights[row * columns + column];
      sums_[(row + 1) * stride + column + 1] = sums_[row * stride + column + 1] + along_row;
    }
  }
}

double Topography::mean(const MapPoint& site, double footprint) const {
  const double latitude = site.geographic_latitude();
  const MapAxes::Position centre = axes_.position(latitude, site.longitude);
  const double share = cosine_taper(centre.outside / degree);
  double height = 0;
  if (share > 0) height += share * box_mean(centre, latitude, footprint);
  if (share < 1 && around_) height += (1 - share) * around_->mean(site, footprint);
  return height;
}

double Topography::box_mean(const MapAxes::Position& centre, double latitude, double footprint) const {
  const double rows = axes_.rows(), columns = axes_.columns(), row_step = axes_.latitudes().mean_step();
  const double height = std::max(footprint / row_step, 1.0);
  // In the last half cell before a pole the box opens to the full circle, so that the pole has one value.
  const double opening = axes_.wraps() ? columns * (1 - (pi / 2 - std::abs(latitude)) / (row_step / 2)) : 0;
  const double width =
      std::clamp(std::max(footprint / (std::cos(latitude) * axes_.longitudes().mean_step()), opening), 1.0, columns);

  // Counted from the corner of the first cell, half a step before the first node.
  const double south = std::max(centre.north + (1 - height) / 2, 0.0),
               north = std::min(centre.north + (1 + height) / 2, rows);
  double west = centre.east + (1 - width) / 2, east = centre.east + (1 + width) / 2;
  if (!axes_.wraps()) {
    west = std::max(west, 0.0);
    east = std::min(east, columns);
  }
  const double sum =
      sum_before(north, east) - sum_before(north, west) - sum_before(south, east) + sum_before(south, west);
  return sum / ((north - south) * (east - west));
}

/// `east` may lie up to one turn before or after the map.
double Topography::sum_before(double north, double east) const {
  const int columns = axes_.columns(), turns = east < 0 ? -1 : east > columns ? 1 : 0;
  east -= turns * columns;
  const int row = std::min(static_cast<int>(north), axes_.rows() - 1),
            column = std::min(static_cast<int>(east), columns - 1);
  const auto along = [&](std::size_t edge) {
    const double* sums = &sums_[edge * (columns + 1)];
    return turns * sums[columns] + sums[column] + (east - column) * (sums[column + 1] - sums[column]);
  };
  const double below = along(row);
  return below + (north - row) * (along(row + 1) - below);
}

}  // namespace lehmann
