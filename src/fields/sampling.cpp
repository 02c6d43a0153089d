#include "fields/sampling.hpp"

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"
#include "fields/interpolation.hpp"

namespace lehmann {

std::vector<FieldValues> sample_fields(const FieldMesh& mesh, std::span<const FieldValues> fields,
                                       std::span<const MapPlace> places) {
  constexpr std::size_t block = 256;
  constexpr double tolerance = 0.5;  // km
  double highest = 0;
  for (const Float4& point : mesh.points) highest = std::max(highest, norm(Vec3{point.x, point.y, point.z}));

  const double relief = 0.02 * highest;  // more than any planet's, with its flattening

  const SiteFinder finder(mesh);
  std::vector samples(fields.size(), FieldValues(places.size(), NAN));
  const auto sample_block = [&](std::size_t b) {
    FieldSite top, site;
    for (std::size_t i = b * block; i < std::min((b + 1) * block, places.size()); ++i) {
      const auto& [direction, depth] = places[i];
      // A place above the whole mesh misses it by its height over the surface.
      if (top.element < 0 || direction != places[i - 1].direction)
        top = finder.nearest(highest * direction, top.element, relief);
      if (top.miss > relief) continue;
      const Vec3 position = (highest - top.miss - depth) * direction;
      site = finder.nearest(position, site.element, tolerance);
      if (site.miss > tolerance || top.miss + depth > highest) continue;
      for (std::size_t f = 0; f < fields.size(); ++f) samples[f][i] = site.value_of(fields[f]);
    }
  };
  parallel_for((places.size() + block - 1) / block, sample_block, 1);
  return samples;
}

}  // namespace lehmann
