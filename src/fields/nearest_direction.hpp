/// Carries values from one set of places on a sphere to another.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/vector.hpp"

namespace lehmann {

/// For each of the unit vectors `wanted`, the index of the nearest of those `given`, or -1 if none is within the angle
/// `reach`. Among equally near ones it is the first.
std::vector<std::int64_t> nearest_directions(std::span<const Vec3> given, std::span<const Vec3> wanted, double reach);

}  // namespace lehmann
