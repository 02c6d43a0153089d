#include "earth/earth_model.hpp"

#include <algorithm>
#include <cmath>

#include "earth/topography.hpp"

namespace lehmann {
namespace {

/// A radius this close [km] to a boundary counts as on it.
constexpr double boundary_margin = 1e-6;

/// It works out a site's angles, crust and interfaces only when they are first asked for: deep points need few of them.
class LayeredColumn final : public Column {
 public:
  LayeredColumn(const RadialModel& reference, const Heterogeneity& heterogeneity, double flattening)
      : reference_(reference), heterogeneity_(heterogeneity), flattening_(flattening) {
    for (const Shell& shell : reference.shells()) is_fluid_.push_back(shell.is_fluid());
    interfaces_.reserve(256);
  }

  void move_to(Vec3 direction) override {
    if (direction == direction_) return;
    direction_ = direction;
    site_.reset();
    crust_.reset();
    has_interfaces_ = false;
  }

  [[nodiscard]] Material material(double radius, int shell) const override {
    Material m = reference_.shells()[shell].at(radius);
    if (is_fluid_[shell]) return m;
    const double r = inside(radius, shell);
    apply_overlays(r, false, m);
    if (heterogeneity_.crust.profile) apply_crust(reference_.radius() - r, m);
    apply_overlays(r, true, m);
    return m;
  }

  [[nodiscard]] Stiffness extra_stiffness(double radius, int shell) const override {
    Stiffness sum{};
    const double r = inside(radius, shell);
    for (const Overlay& overlay : heterogeneity_.overlays) {
      if (is_fluid_[shell] || !overlay.extra_stiffness || !overlay.range.holds(r)) continue;
      const Stiffness extra = overlay.extra_stiffness(site(), r);
      std::ranges::transform(sum, extra, sum.begin(), std::plus());
    }
    return sum;
  }

  [[nodiscard]] std::span<const double> interfaces() const override {
    if (has_interfaces_) return interfaces_;
    has_interfaces_ = true;
    interfaces_.clear();
    if (heterogeneity_.crust.profile) {
      double depth = 0;
      for (const CrustLayer& layer : crust()) {
        depth = std::min(depth + layer.thickness, deepest_crust);
        if (depth > 0) interfaces_.push_back(reference_.radius() - depth);
      }
    }
    for (const Overlay& overlay : heterogeneity_.overlays) {
      if (overlay.add_interfaces) overlay.add_interfaces(site(), interfaces_);
    }
    std::ranges::sort(interfaces_);
    interfaces_.erase(std::ranges::unique(interfaces_).begin(), interfaces_.end());
    return interfaces_;
  }

 private:
  /// Moves a radius off the shell's boundaries, so that it tells by itself which side is meant.
  [[nodiscard]] double inside(double radius, int shell) const {
    const Shell& holder = reference_.shells()[shell];
    return std::min(std::max(radius, holder.bottom + boundary_margin), holder.top - boundary_margin);
  }

  [[nodiscard]] const MapPoint& site() const {
    if (!site_) site_ = MapPoint::toward(direction_, flattening_);
    return *site_;
  }

  [[nodiscard]] const CrustProfile& crust() const {
    if (!crust_) crust_ = heterogeneity_.crust.profile(site());
    return *crust_;
  }

  void apply_overlays(double radius, bool covering_crust, Material& m) const {
    for (const Overlay& overlay : heterogeneity_.overlays) {
      if (overlay.covers_crust == covering_crust && overlay.apply && overlay.range.holds(radius)) {
        overlay.apply(site(), radius, m);
      }
    }
  }

  void apply_crust(double depth, Material& m) const {
    if (depth >= deepest_crust) return;
    double bottom = 0;
    for (const CrustLayer& layer : crust()) {
      bottom += layer.thickness;
      if (depth >= bottom) continue;
      const double q_mu = heterogeneity_.crust.q_mu;
      m = {layer.density, layer.vp, layer.vp, layer.vs, layer.vs, 1, q_mu > 0 ? q_mu : m.q_mu};
      return;
    }
  }

  const RadialModel& reference_;
  const Heterogeneity& heterogeneity_;
  double flattening_;
  std::vector<bool> is_fluid_;
  Vec3 direction_{0, 0, 1};
  mutable std::optional<MapPoint> site_;
  mutable std::optional<CrustProfile> crust_;
  mutable std::vector<double> interfaces_;
  mutable bool has_interfaces_ = false;
};

/// By a sample every kilometre or less.
Symmetry symmetry_of(const Shell& shell, RadialRange range) {
  const int intervals = 2 + static_cast<int>(range.top - range.bottom);
  for (int i = 0; i <= intervals; ++i) {
    if (!is_isotropic(shell.at(std::lerp(range.bottom, range.top, 1.0 * i / intervals)))) return Symmetry::radial;
  }
  return Symmetry::isotropic;
}

Symmetry symmetry_after(const Overlay& overlay, Symmetry before) {
  if (overlay.anisotropy == Overlay::Anisotropy::kept || before == Symmetry::general) return before;
  if (overlay.anisotropy == Overlay::Anisotropy::general) return Symmetry::general;
  return overlay.anisotropy == Overlay::Anisotropy::radial ? Symmetry::radial : Symmetry::isotropic;
}

double inner_rise(const InnerRelief& relief, const MapPoint& site, double radius) {
  const auto [lower, upper] = relief.rise(site);
  const std::array rises{0.0, lower, upper, 0.0};
  const auto& radii = relief.radii;
  const auto i = std::upper_bound(radii.begin() + 1, radii.end() - 1, radius) - radii.begin();
  return std::lerp(rises[i - 1], rises[i], (radius - radii[i - 1]) / (radii[i] - radii[i - 1]));
}

}  // namespace

EarthModel::EarthModel(RadialModel reference, Heterogeneity heterogeneity, Figure figure)
    : reference_(std::move(reference)), heterogeneity_(std::move(heterogeneity)), figure_(std::move(figure)) {
  std::ranges::stable_partition(heterogeneity_.overlays, [](const Overlay& overlay) { return !overlay.covers_crust; });
  zones_ = find_zones();
}

std::vector<EarthModel::Zone> EarthModel::find_zones() const {
  std::vector<Zone> zones;
  for (const Shell& shell : reference_.shells()) {
    std::vector cuts{shell.bottom, shell.top};
    for (const Overlay& overlay : heterogeneity_.overlays) {
      for (const double r : {overlay.range.bottom, overlay.range.top})
        cuts.push_back(std::clamp(r, shell.bottom, shell.top));
    }
    std::ranges::sort(cuts);
    for (std::size_t i = 1; i < cuts.size(); ++i) {
      if (cuts[i] - cuts[i - 1] < boundary_margin) continue;
      Zone zone{{cuts[i - 1], cuts[i]}};
      zone.symmetry = symmetry_of(shell, zone.range);
      for (const Overlay& overlay : heterogeneity_.overlays) {
        if (!shell.is_fluid() && overlay.range.overlaps(cuts[i - 1], cuts[i]))
          zone.symmetry = symmetry_after(overlay, zone.symmetry);
      }
      zones.push_back(zone);
    }
  }
  return zones;
}

std::unique_ptr<Column> EarthModel::column() const {
  return std::make_unique<LayeredColumn>(reference_, heterogeneity_, figure_.flattening);
}

bool EarthModel::varies_laterally(int shell) const {
  const Shell& asked = reference_.shells()[shell];
  if (asked.is_fluid()) return false;
  if (heterogeneity_.crust.profile && asked.top > reference_.radius() - deepest_crust) return true;
  return std::ranges::any_of(heterogeneity_.overlays, [&](const Overlay& overlay) {
    return overlay.range.overlaps(asked.bottom + boundary_margin, asked.top - boundary_margin);
  });
}

Symmetry EarthModel::symmetry(double bottom_radius, double top_radius) const {
  Symmetry widest = Symmetry::isotropic;
  for (const Zone& zone : zones_) {
    if (zone.range.overlaps(bottom_radius + boundary_margin, top_radius - boundary_margin))
      widest = std::max(widest, zone.symmetry);
  }
  return widest;
}

double EarthModel::crust_depth() const { return heterogeneity_.crust.profile ? deepest_crust : 0; }

double EarthModel::elevation(Vec3 direction, double footprint) const {
  return figure_.topography ? figure_.topography->mean(MapPoint::toward(direction, figure_.flattening), footprint) : 0;
}

double EarthModel::ocean_depth(Vec3 direction, double footprint) const {
  if (!figure_.water) return figure_.uniform_water;
  // The mean over dry land is a difference of large sums, which round-off can leave just below zero.
  return std::max(figure_.water->mean(MapPoint::toward(direction, figure_.flattening), footprint), 0.0);
}

double EarthModel::deformed_radius(Vec3 direction, double radius, double footprint) const {
  double moved = radius;
  const double share = 1 - (1 - radius / reference_.radius()) / topography_reach;
  if (share > 0) moved += share * elevation(direction, footprint);
  if (const InnerRelief& relief = figure_.inner_relief;
      relief.rise && relief.radii.front() < radius && radius < relief.radii.back()) {
    moved += inner_rise(relief, MapPoint::toward(direction, figure_.flattening), radius);
  }
  // r (1 - 2/3 e P2(cos colatitude))
  if (figure_.ellipticity) moved *= 1 - figure_.ellipticity->at(moved) * (direction.z * direction.z - 1.0 / 3);
  return moved;
}

double EarthModel::geocentric_latitude(double geographic) const {
  if (figure_.flattening == 0) return geographic;
  return std::atan2(std::pow(1 - figure_.flattening, 2) * std::sin(geographic), std::cos(geographic));
}

double EarthModel::geographic_latitude(double geocentric) const {
  return MapPoint{direction_at(geocentric, 0), geocentric, 0, figure_.flattening}.geographic_latitude();
}

}  // namespace lehmann
