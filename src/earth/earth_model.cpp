#include "earth/earth_model.hpp"

#include <algorithm>

namespace lehmann {
namespace {

class RadialColumn final : public Column {
 public:
  explicit RadialColumn(const RadialModel& reference) : reference_(reference) {}
  void move_to(Vec3 /*direction*/) override {}
  [[nodiscard]] Material material(double radius, int shell) const override {
    return reference_.shells()[shell].at(radius);
  }
  [[nodiscard]] Stiffness extra_stiffness(double /*radius*/, int /*shell*/) const override { return {}; }
  [[nodiscard]] std::span<const double> interfaces() const override { return {}; }

 private:
  const RadialModel& reference_;
};

}  // namespace

EarthModel::EarthModel(RadialModel reference) : reference_(std::move(reference)) {}
std::unique_ptr<Column> EarthModel::column() const { return std::make_unique<RadialColumn>(reference_); }
bool EarthModel::varies_laterally(int /*shell*/) const { return false; }

Symmetry EarthModel::symmetry(double bottom_radius, double top_radius) const {
  for (const Shell& shell : reference_.shells()) {
    const double bottom = std::max(bottom_radius, shell.bottom), top = std::min(top_radius, shell.top);
    if (top - bottom < 1e-6) continue;
    const Material m = shell.at((bottom + top) / 2);
    if (m.vpv != m.vph || m.vsv != m.vsh || m.eta != 1) return Symmetry::radial;
  }
  return Symmetry::isotropic;
}

double EarthModel::geocentric_latitude(double geographic) const { return geographic; }
double EarthModel::geographic_latitude(double geocentric) const { return geocentric; }
double EarthModel::crust_depth() const { return 0; }
double EarthModel::elevation(Vec3 /*direction*/, double /*footprint*/) const { return 0; }
double EarthModel::ocean_depth(Vec3 /*direction*/, double /*footprint*/) const { return 0; }
double EarthModel::deformed_radius(Vec3 /*direction*/, double radius, double /*footprint*/) const { return radius; }

}  // namespace lehmann
