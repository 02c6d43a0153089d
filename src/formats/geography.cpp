#include "formats/geography.hpp"

#include <cmath>

#include "base/units.hpp"

namespace lehmann {
namespace {

double azimuth_towards(const Mat3& axes, Vec3 target) {
  const Vec3 local = axes * target;
  return std::fmod(std::atan2(local.y, -local.x) / degree + 360, 360);
}

}  // namespace

Mat3 local_axes(const EarthModel& earth, double latitude, double longitude) {
  return south_east_up(earth.geocentric_latitude(latitude * degree), longitude * degree);
}

Bearing bearing(const Focus& source, const Station& station, bool is_earth) {
  const double axis_ratio = is_earth ? 1 - 0.00335293 : 1;
  const auto axes_at = [&](double latitude, double longitude) {
    const double sine = axis_ratio * axis_ratio * std::sin(latitude * degree);
    return south_east_up(std::atan2(sine, std::cos(latitude * degree)), longitude * degree);
  };
  const Mat3 from = axes_at(source.latitude, source.longitude), to = axes_at(station.latitude, station.longitude);
  return {angle_between(from[2], to[2]) / degree, azimuth_towards(from, to[2]), azimuth_towards(to, from[2])};
}

}  // namespace lehmann
