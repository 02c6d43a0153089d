#include "formats/layout.hpp"

#include <fmt/format.h>

#include <cmath>

#include "formats/geography.hpp"
#include "io/text.hpp"

namespace lehmann {
namespace {

std::string geojson_position(double latitude, double longitude) {
  return fmt::format("[{:.9g}, {:.9g}]", std::remainder(longitude, 360), latitude);
}

std::string geojson_feature(std::string_view type, const std::string& coordinates, const std::string& properties) {
  return fmt::format(R"({{"type": "Feature", "geometry": {{"type": "{}", "coordinates": {}}}, "properties": {{{}}}}})",
                     type, coordinates, properties);
}

/// Its sides are great circles.
std::string chunk_outline(const RunDirectory& run, int chunk) {
  constexpr int steps = 32;
  const double x = std::tan(run.mesh.width_eta / 2), y = std::tan(run.mesh.width_xi / 2);
  const auto corner = [&](int n) {
    const double a = n % 4 < 2 ? 1 : -1, b = (n + 1) % 4 < 2 ? 1 : -1;
    return run.mesh.rotation * std::array{Vec3{a * x, b * y, 1}, Vec3{a * x, -1, b}, Vec3{-1, a, b}}[chunk];
  };
  const double flattened = std::tan(run.model.earth.geocentric_latitude(pi / 4));
  std::vector<std::string> positions;
  for (int i = 0; i <= 4 * steps; ++i) {
    const double along = static_cast<double>(i % steps) / steps;
    Vec3 point = (1 - along) * corner(i / steps) + along * corner(i / steps + 1);
    point.z /= flattened;
    positions.push_back(geojson_position(latitude_of(normalized(point)) / degree, longitude_of(point) / degree));
  }
  return fmt::format("[{}]", fmt::join(positions, ", "));
}

}  // namespace

std::string layout_geojson(const RunDirectory& run) {
  constexpr int format_version = 1;
  std::vector<std::string> features;
  features.reserve(run.event.sources.size());
  for (const PointSource& source : run.event.sources) {
    features.push_back(geojson_feature("Point", geojson_position(source.location.latitude, source.location.longitude),
                                       fmt::format(R"("kind": "source", "depth_km": {})", source.location.depth)));
  }
  const PointSource centroid = run.event.centroid();
  features.push_back(geojson_feature(
      "Point", geojson_position(centroid.location.latitude, centroid.location.longitude),
      fmt::format(R"("kind": "centroid", "name": "{}", "time": "{}", "depth_km": {}, "moment_dyne_cm": [{}])",
                  percent_encoded(run.event.name, " _-+."), run.event.time_zero().iso(), centroid.location.depth,
                  fmt::join(centroid.moment, ", "))));
  for (const Station& station : run.stations) {
    const Bearing path = bearing(centroid.location, station, run.model.is_earth);
    features.push_back(geojson_feature(
        "Point", geojson_position(station.latitude, station.longitude),
        fmt::format(R"("kind": "station", "name": "{}", "distance": {:.5f}, "azimuth": {:.5f}, "back_azimuth": {:.5f})",
                    station.code(), path.distance, path.azimuth, path.back_azimuth)));
  }
  for (int chunk = 0; run.mesh.chunks != 6 && chunk < run.mesh.chunks; ++chunk) {
    features.push_back(geojson_feature("LineString", chunk_outline(run, chunk), R"("kind": "chunk")"));
  }
  return fmt::format(R"({{"type": "FeatureCollection", "format_version": {}, "is_earth": {}, "shortest_period_s": {},
"features": [
{}
]}}
)",
                     format_version, run.model.is_earth, run.physics.shortest_period, fmt::join(features, ",\n"));
}

}  // namespace lehmann
