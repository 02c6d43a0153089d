/// Filling the holes in a map.
#pragma once

#include <span>

#include "earth/grid_axis.hpp"

namespace lehmann {

/// The mean by area of the values that are not NaN; NaN if there are none.
double map_mean(const MapAxes& axes, std::span<const float> values);

/// Replaces each NaN by the mean of the values within 8 nodes, weighted by 1/distance² (Shepard 1968). The map's mean
/// joins them as if 8 nodes away, and so takes over far from all data. Returns how many were replaced: none if the map
/// has no value at all.
std::size_t fill_gaps(const MapAxes& axes, std::span<float> values);

}  // namespace lehmann
