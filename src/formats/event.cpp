#include "formats/event.hpp"

#include <algorithm>
#include <cmath>

#include "base/units.hpp"

namespace lehmann {

Mat3 PointSource::moment_tensor() const {
  const auto [rr, tt, pp, rt, rp, tp] = moment;
  return {dyne_centimetre * Vec3{tt, tp, rt}, dyne_centimetre * Vec3{tp, pp, rp}, dyne_centimetre * Vec3{rt, rp, rr}};
}

double PointSource::size() const {
  double squares = 0;
  for (const Vec3& row : moment_tensor()) squares += dot(row, row);
  return std::sqrt(squares / 2) + norm(force);
}

double Event::earliest_shift() const {
  const auto is_earlier = [](const PointSource& a, const PointSource& b) { return a.time_shift < b.time_shift; };
  return std::ranges::min_element(sources, is_earlier)->time_shift;
}

Instant Event::time_zero() const {
  constexpr Instant start_of_2000{946'684'800'000'000};
  return (hypocentre ? hypocentre->time : start_of_2000).after(earliest_shift());
}

PointSource Event::centroid() const {
  if (sources.size() == 1) return sources.front();
  PointSource sum{.time_shift = earliest_shift(), .half_duration = sources.front().half_duration};
  Vec3 direction;
  double depth = 0, weight = 0;
  for (const PointSource& source : sources) {
    const double size = source.size();
    direction += size * direction_at(source.location.latitude * degree, source.location.longitude * degree);
    depth += size * source.location.depth;
    weight += size;
    for (std::size_t i = 0; i < sum.moment.size(); ++i) sum.moment[i] += source.moment[i];
    sum.force += source.force;
  }
  sum.location = weight > 0 ? Focus{latitude_of(direction) / degree, longitude_of(direction) / degree, depth / weight}
                            : sources.front().location;
  return sum;
}

double moment_magnitude(double scalar_moment) { return std::log10(scalar_moment / dyne_centimetre) * 2 / 3 - 10.7; }

}  // namespace lehmann
