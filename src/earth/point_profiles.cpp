/// Point-profile models (PPM): rows of longitude, latitude, depth and the change of shear speed in per cent, on a
/// regular grid. A point takes the value of the node at or before it on each axis, and no change outside the grid.
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "base/units.hpp"
#include "earth/mantle_models.hpp"
#include "earth/model_text.hpp"

namespace lehmann {
namespace {

/// Longitude and latitude [degrees], and depth [km].
using ProfilePoint = std::array<double, 3>;

struct ProfileGrid {
  std::array<std::vector<double>, 3> axes;
  std::vector<float> changes;

  /// The node at or before a point; nothing outside the grid.
  [[nodiscard]] std::optional<std::size_t> node_of(const ProfilePoint& point) const {
    std::size_t node = 0;
    for (std::size_t a = 0; a < axes.size(); ++a) {
      const std::vector<double>& axis = axes[a];
      if (point[a] < axis.front() || point[a] > axis.back()) return std::nullopt;
      node = node * axis.size() + (std::ranges::upper_bound(axis, point[a]) - axis.begin() - 1);
    }
    return node;
  }
};

ProfileGrid read_profile_grid(const std::filesystem::path& path) {
  struct Row {
    ProfilePoint point;
    double change;
    int line;
  };
  ModelText text(path);
  std::vector<Row> rows;
  while (text.next_line()) {
    if (rows.empty() && !parse_number(split_words(text.rest()).front())) continue;  // a header
    rows.push_back({{text.number({"longitude", -180, 360, "degrees"}), text.number({"latitude", -90, 90, "degrees"}),
                     text.number({"depth", -10, earth_radius, "km"})},
                    text.number({"the change of vs", -90, 90, "per cent"}) / 100,
                    text.place().line});
  }

  ProfileGrid grid;
  double nodes = 1;
  for (std::size_t a = 0; a < grid.axes.size(); ++a) {
    std::vector<double>& axis = grid.axes[a];
    for (const Row& row : rows) axis.push_back(row.point[a]);
    std::ranges::sort(axis);
    axis.erase(std::ranges::unique(axis).begin(), axis.end());
    nodes *= static_cast<double>(axis.size());
  }
  // The deepest level may be cut short, as it is in SPECFEM3D_GLOBE's example.
  const double nodes_a_level = nodes / static_cast<double>(grid.axes[2].size());
  if (rows.empty() || static_cast<double>(rows.size()) <= std::max(nodes - nodes_a_level, nodes / 2)) {
    text.fail(fmt::format("{} rows do not fill a grid of {} longitudes, {} latitudes and {} depths", rows.size(),
                          grid.axes[0].size(), grid.axes[1].size(), grid.axes[2].size()),
              "one row for each node");
  }
  grid.changes.assign(static_cast<std::size_t>(nodes), NAN);
  for (const Row& row : rows) {
    float& change = grid.changes[grid.node_of(row.point).value()];
    if (!std::isnan(change))
      throw InputError({path.string(), row.line}, "this node is given twice", "one row for each node");
    change = static_cast<float>(row.change);
  }
  std::ranges::replace_if(grid.changes, [](float change) { return std::isnan(change); }, 0);
  return grid;
}

}  // namespace

Overlay read_point_profiles(const std::filesystem::path& path, RadialRange mantle) {
  const auto grid = std::make_shared<const ProfileGrid>(read_profile_grid(path));
  mantle.bottom = std::max(mantle.bottom, earth_radius - grid->axes[2].back());
  return {.range = mantle, .apply = [grid](const MapPoint& site, double radius, Material& m) {
            double longitude = site.longitude / degree;
            if (longitude < grid->axes[0].front()) longitude += 360;
            const double depth = std::max(earth_radius - radius, prem_moho_depth);
            if (const auto node = grid->node_of({longitude, site.latitude / degree, depth})) {
              perturb(m, 0, 0, 0, grid->changes[*node], grid->changes[*node]);
            }
          }};
}

}  // namespace lehmann
