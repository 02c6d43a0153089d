/// A whole planet as a function of position: a radial reference, what varies laterally, and its shape.
///
/// Material is defined in the undeformed sphere of the reference model. Topography and ellipticity then move each
/// point along its radius, and the point keeps its material.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/vector.hpp"
#include "earth/crust.hpp"
#include "earth/figure.hpp"
#include "earth/material.hpp"
#include "earth/overlay.hpp"
#include "earth/radial_model.hpp"

namespace lehmann {

/// The planet along one radius. A thread makes one and moves it about; neither moving nor reading allocates.
class Column {
 public:
  virtual ~Column() = default;
  /// `direction` is a geocentric unit vector.
  virtual void move_to(Vec3 direction) = 0;
  /// The material at an undeformed radius within, or on the boundary of, this shell of the reference model.
  [[nodiscard]] virtual Material material(double radius, int shell) const = 0;
  /// What a general stiffness adds to that of `material`.
  [[nodiscard]] virtual Stiffness extra_stiffness(double radius, int shell) const = 0;
  /// The radii, ascending, of the jumps that the reference model does not have, such as a 3-D crust's.
  [[nodiscard]] virtual std::span<const double> interfaces() const = 0;
};

/// What varies laterally. Overlays act in their order: first those beneath the crust, then those that cover it.
struct Heterogeneity {
  std::vector<Overlay> overlays;
  Crust crust;
};

/// Every const member may be called from many threads.
class EarthModel {
 public:
  /// By default a sphere with nothing but its radial model.
  explicit EarthModel(RadialModel reference, Heterogeneity heterogeneity = {}, Figure figure = {});

  /// Under a 3-D crust, its top shell is the mantle, continued up to the surface.
  [[nodiscard]] const RadialModel& reference() const { return reference_; }
  /// The model has to stay in place while the column lives.
  [[nodiscard]] std::unique_ptr<Column> column() const;

  /// Whether the material in a shell of the reference depends on more than the radius.
  [[nodiscard]] bool varies_laterally(int shell) const;
  [[nodiscard]] Symmetry symmetry(double bottom_radius, double top_radius) const;
  /// The depth [km] above which `Column::interfaces` and other sharp vertical changes lie; 0 without a 3-D crust.
  [[nodiscard]] double crust_depth() const;

  /// The height [km] of the solid surface above sea level, as a mean over a patch `footprint` radians wide, so that a
  /// coarse mesh does not alias it. A footprint of 0 gives the point value.
  [[nodiscard]] double elevation(Vec3 direction, double footprint) const;
  /// The depth of water [km] that loads the surface, averaged likewise.
  [[nodiscard]] double ocean_depth(Vec3 direction, double footprint) const;
  /// Where topography, the relief of inner interfaces and ellipticity take a point. It rises with `radius`.
  [[nodiscard]] double deformed_radius(Vec3 direction, double radius, double footprint) const;

  /// tan(geocentric) = (1 - f)² tan(geographic). Without ellipticity the two latitudes are the same.
  [[nodiscard]] double geocentric_latitude(double geographic) const;
  [[nodiscard]] double geographic_latitude(double geocentric) const;

 private:
  struct Zone {
    RadialRange range;
    Symmetry symmetry = Symmetry::isotropic;
  };
  [[nodiscard]] std::vector<Zone> find_zones() const;

  RadialModel reference_;
  Heterogeneity heterogeneity_;
  Figure figure_;
  std::vector<Zone> zones_;
};

}  // namespace lehmann
