/// S20RTS and S40RTS: Ritsema, van Heijst & Woodhouse (1999), Science 286, 1925-1928; Ritsema, Deuss, van Heijst &
/// Woodhouse (2011), Geophys. J. Int. 184, 1223-1236. They are isotropic changes to anisotropic PREM.
#include "earth/mantle_models.hpp"
#include "earth/ritsema_basis.hpp"

namespace lehmann {

Overlay read_ritsema_with_p12(const std::filesystem::path& shear, int most_degree, const std::filesystem::path& p12,
                              RadialRange mantle) {
  const auto fields = read_ritsema_fields({shear, most_degree}, {p12, 12});
  return {.range = mantle, .apply = [fields](const MapPoint& site, double radius, Material& m) {
            const auto [vs, vp] = fields->at(site.latitude, site.longitude, radius);
            perturb(m, 0.4 * vs, vp, vp, vs, vs);
          }};
}

Overlay read_ritsema_scaled(const std::filesystem::path& shear, int most_degree, double ratio_at_core,
                            RadialRange mantle) {
  const auto fields = read_ritsema_fields({shear, most_degree}, {});
  return {.range = mantle, .apply = [=](const MapPoint& site, double radius, Material& m) {
            const auto [core, moho] = ritsema_range;
            const double vs = fields->at(site.latitude, site.longitude, radius)[0];
            const double vp = vs * std::lerp(ratio_at_core, 0.5, std::min((radius - core) / (moho - core), 1.0));
            perturb(m, 0.5 * vs, vp, vp, vs, vs);
          }};
}

}  // namespace lehmann
