#include "earth/crust.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "base/units.hpp"

namespace lehmann {
namespace {

constexpr int cap_rings = 4, cap_spokes = 20;

/// The cells that a cap touches, and the share of its area in each.
class CellShares {
 public:
  struct Share {
    int cell = 0;
    float weight = 0;
  };

  void add(int cell, float weight) {
    int i = 0;
    while (i < count_ && shares_[i].cell != cell) ++i;
    if (i == count_) shares_[count_++].cell = cell;
    shares_[i].weight += weight;
  }
  [[nodiscard]] const Share* begin() const { return shares_.data(); }
  [[nodiscard]] const Share* end() const { return shares_.data() + count_; }

 private:
  std::array<Share, std::size_t{cap_rings} * cap_spokes> shares_{};
  int count_ = 0;
};

double cap_radius(double latitude, double longitude) {
  const double east = longitude / degree + 70, north = latitude / degree + 20;
  const double nearness = 1 - std::sqrt(east * east + north * north) / 70;
  return degree * (nearness > 0 ? 2 - std::exp(-10 * nearness * nearness) : 1);
}

/// atan2, by its series where that is good to 1e-8: everywhere but near a pole, and several times faster.
double small_angle(double y, double x) {
  if (10 * y >= x) return std::atan2(y, x);
  const double t = y / x;
  return t * (1 - t * t * (1.0 / 3 - t * t / 5));
}

class CrustMap {
 public:
  CrustMap(int rows, std::vector<CrustProfile> cells) : rows_(rows), cells_(std::move(cells)) {
    for (int row = 0; row <= rows; ++row) edge_heights_.push_back(std::cos(pi * row / rows));
    for (int i = 0; i < cap_spokes / 2; ++i) {
      const double azimuth = (2 * i + 1) * pi / cap_spokes;
      spokes_[i] = {std::cos(azimuth), std::sin(azimuth)};
    }
  }

  /// A cell that lists no speeds for a layer has no say in that layer's speeds and density.
  [[nodiscard]] CrustProfile cap_mean(double latitude, double longitude) const {
    CrustProfile mean{};
    std::array<float, std::tuple_size_v<CrustProfile>> listed{};
    float area = 0;
    for (const auto [cell, weight] : shares(latitude, longitude)) {
      area += weight;
      for (std::size_t i = 0; i < mean.size(); ++i) {
        const CrustLayer& layer = cells_[cell][i];
        if (layer.vs == 0) continue;
        listed[i] += weight;
        mean[i] = {mean[i].thickness + weight * layer.thickness, mean[i].density + weight * layer.density,
                   mean[i].vp + weight * layer.vp, mean[i].vs + weight * layer.vs};
      }
    }
    for (std::size_t i = 0; i < mean.size(); ++i) {
      if (listed[i] == 0) continue;
      mean[i] = {mean[i].thickness / area, mean[i].density / listed[i], mean[i].vp / listed[i], mean[i].vs / listed[i]};
    }
    return mean;
  }

 private:
  struct Spoke {
    double south = 0, east = 0;
  };

  /// The midpoint rule on rings and spokes. Spokes come in pairs, east and west of the meridian.
  [[nodiscard]] CellShares shares(double latitude, double longitude) const {
    const double cap = cap_radius(latitude, longitude), sine = std::sin(latitude), cosine = std::cos(latitude);
    const double cells_per_radian = rows_ / pi;
    const int columns = 2 * rows_;
    int row = std::clamp(static_cast<int>((pi / 2 - latitude) * cells_per_radian), 0, rows_ - 1);
    CellShares found;
    for (int ring = 0; ring < cap_rings; ++ring) {
      const double distance = cap * (ring + 0.5) / cap_rings, out = std::sin(distance), up = std::cos(distance);
      for (const Spoke& spoke : spokes_) {
        const double height = up * sine - out * spoke.south * cosine;
        while (row > 0 && height > edge_heights_[row]) --row;
        while (row < rows_ - 1 && height <= edge_heights_[row + 1]) ++row;
        const double turn = small_angle(out * spoke.east, up * cosine + out * spoke.south * sine);
        for (const double side : {longitude - turn, longitude + turn}) {
          const int column = static_cast<int>((side + 3 * pi) * cells_per_radian) % columns;
          found.add(row * columns + column, static_cast<float>(out));
        }
      }
    }
    return found;
  }

  int rows_;
  std::vector<CrustProfile> cells_;
  std::vector<double> edge_heights_;  ///< The sine of the latitude of each row's northern edge.
  std::array<Spoke, cap_spokes / 2> spokes_;
};

void harden_thin_sediments(CrustProfile& cell) {
  constexpr float least_thickness = 2 - 1e-4F;  // km; the margin keeps a sum of exactly 2 clear of round-off
  const CrustLayer rock = cell[sediment_layers];
  if (cell[0].thickness + cell[1].thickness + cell[2].thickness >= least_thickness || rock.vs == 0) return;
  for (int i = 0; i < sediment_layers; ++i) cell[i] = {cell[i].thickness, rock.density, rock.vp, rock.vs};
}

}  // namespace

Crust smoothed_crust(int rows, std::vector<CrustProfile> cells) {
  for (CrustProfile& cell : cells) harden_thin_sediments(cell);
  return {[map = std::make_shared<const CrustMap>(rows, std::move(cells))](const MapPoint& site) {
    return map->cap_mean(site.geographic_latitude(), site.longitude);
  }};
}

Crust uniform_crust(const RadialModel& model) {
  CrustProfile layers{};
  auto shell = model.shells().rbegin();
  for (CrustLayer& layer : layers) {
    if (shell->top <= model.moho_radius()) break;
    const Material m = voigt_average(shell->at((shell->bottom + shell->top) / 2));
    layer = {static_cast<float>(shell->top - shell->bottom), static_cast<float>(m.density), static_cast<float>(m.vpv),
             static_cast<float>(m.vsv)};
    ++shell;
  }
  return {[layers](const MapPoint&) { return layers; }, model.at(model.radius()).q_mu};
}

}  // namespace lehmann
