#include "earth/grid_model.hpp"

#include <algorithm>

#include "base/units.hpp"
#include "earth/crust.hpp"
#include "earth/figure.hpp"
#include "earth/gaps.hpp"
#include "earth/grid_fields.hpp"

namespace lehmann {
namespace {

constexpr double side_taper = 5 * degree, depth_taper = 50;
/// A grid that starts above the first depth [km] includes the crust. The top values of one that starts above the second
/// go on up to the Moho; a deeper one fades out upward.
constexpr double crustal_start = 10, uppermost_start = 100;

/// The two nodes around a position on an axis.
struct Bracket {
  std::size_t low = 0, high = 0;
  double fraction = 0;

  Bracket(double position, std::size_t nodes)
      : low(std::min(static_cast<std::size_t>(position), nodes - 1)),
        high((low + 1) % nodes),
        fraction(position - static_cast<double>(low)) {}

  template <class Values>
  [[nodiscard]] double mix(const Values& value_at) const {
    const double first = value_at(low);
    return first + fraction * (value_at(high) - first);
  }
};

class GriddedVolume {
 public:
  GriddedVolume(const NetcdfGrid& grid, GridFields fields, double surface, const GridModelOptions& options)
      : map_(grid.map()),
        depths_(grid.depths()),
        fields_(std::move(fields.fields)),
        relative_(fields.relative),
        surface_(surface),
        topography_(grid.depths_follow_terrain() ? nullptr : options.topography) {
    if (relative_ || !options.mean_beside) return;
    const std::size_t map_size = static_cast<std::size_t>(map_.rows()) * map_.columns();
    for (const GridField& field : fields_) {
      std::vector<double>& means = level_means_.emplace_back();
      for (int level = 0; level < depths_.size(); ++level)
        means.push_back(map_mean(map_, std::span(field.values).subspan(level * map_size, map_size)));
    }
  }

  void apply(const MapPoint& site, double radius, Material& m) const {
    const MapAxes::Position place = map_.position(site.geographic_latitude(), site.longitude);
    const double inside = cosine_taper(place.outside / side_taper);
    if (inside == 0 && level_means_.empty()) return;
    double depth = surface_ - radius;
    if (depth < reach()) depth -= elevation(site) * (1 - depth / reach());
    if (depths_.nodes().front() <= uppermost_start) depth = std::max(depth, depths_.nodes().front());

    const std::size_t rows = map_.rows(), columns = map_.columns();
    const Bracket down(depths_.position(depth), depths_.size()), north(place.north, rows), east(place.east, columns);
    Material gridded = m;
    if (!relative_) gridded.eta = 1;
    for (std::size_t f = 0; f < fields_.size(); ++f) {
      const std::vector<float>& values = fields_[f].values;
      double value = down.mix([&](std::size_t level) {
        return north.mix([&](std::size_t row) {
          return east.mix([&](std::size_t column) { return values[(level * rows + row) * columns + column]; });
        });
      });
      if (!level_means_.empty())
        value = std::lerp(down.mix([&](std::size_t level) { return level_means_[f][level]; }), value, inside);
      for (const auto member : fields_[f].members) gridded.*member = relative_ ? m.*member * (1 + value) : value;
    }
    const bool was_lossless = m.q_mu == 0;
    const double weight = cosine_taper(depths_.excess(depth) / depth_taper) * (level_means_.empty() ? inside : 1);
    m = blend(m, gridded, weight);
    if (was_lossless && weight > 0) m.q_mu = gridded.q_mu / weight;  // Q = 0 stands for infinity.
  }

  void add_interfaces(const MapPoint& site, std::vector<double>& radii) const {
    const double height = elevation(site);
    for (const double node : depths_.nodes()) {
      const double depth = (node + height) / (1 + height / reach());
      if (depth > 0 && depth < deepest_crust) radii.push_back(surface_ - depth);
    }
  }

 private:
  [[nodiscard]] double reach() const { return topography_reach * surface_; }
  [[nodiscard]] double elevation(const MapPoint& site) const { return topography_ ? topography_->mean(site, 0) : 0; }

  MapAxes map_;
  GridAxis depths_;
  std::vector<GridField> fields_;
  bool relative_;
  double surface_;
  std::shared_ptr<const Topography> topography_;
  std::vector<std::vector<double>> level_means_;  ///< For each field; empty if the model beneath lies beside the grid.
};

}  // namespace

GridModel read_grid_model(const std::filesystem::path& path, const RadialModel& reference,
                          const GridModelOptions& options) {
  const NetcdfGrid grid(path, NetcdfGrid::Kind::volume);
  GridFields fields = read_grid_fields(grid, reference, options.with_q);
  const std::vector<double>& depths = grid.depths().nodes();

  GridModel model{.notes = std::move(fields.notes)};
  Overlay& overlay = model.overlay;
  overlay.covers_crust = depths.front() <= crustal_start;
  overlay.range = {std::max(options.mantle.bottom, reference.radius() - depths.back() - depth_taper),
                   overlay.covers_crust ? reference.radius() : options.mantle.top};
  overlay.anisotropy = fields.anisotropic ? Overlay::Anisotropy::radial : Overlay::Anisotropy::kept;
  model.replaces_crust = overlay.covers_crust && !fields.relative;

  const auto volume = std::make_shared<const GriddedVolume>(grid, std::move(fields), reference.radius(), options);
  overlay.apply = [volume](const MapPoint& site, double radius, Material& m) { volume->apply(site, radius, m); };
  if (model.replaces_crust) {
    overlay.add_interfaces = [volume](const MapPoint& site, std::vector<double>& radii) {
      volume->add_interfaces(site, radii);
    };
  }
  return model;
}

}  // namespace lehmann
