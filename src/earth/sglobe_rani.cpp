/// SGLOBE-rani: Chang, Ferreira, Ritsema, van Heijst & Woodhouse (2015), J. Geophys. Res. 120, 4278-4300. It changes
/// vsv and vsh of anisotropic PREM; vp and density follow the change of sqrt(vsv² + vsh²) by factors of 0.5 and 0.4.
#include "earth/mantle_models.hpp"
#include "earth/ritsema_basis.hpp"

namespace lehmann {

Overlay read_sglobe_rani(const std::filesystem::path& vsv, const std::filesystem::path& vsh, RadialRange mantle) {
  constexpr int most_degree = 35;
  constexpr double top = earth_radius - 50;  // As in SPECFEM3D_GLOBE, the values at 50 km go on upward.
  const auto fields = read_ritsema_fields({vsv, most_degree}, {vsh, most_degree});
  return {mantle, vsv == vsh ? Overlay::Anisotropy::kept : Overlay::Anisotropy::radial,
          [=](const MapPoint& site, double radius, Material& m) {
            const auto [vertical, horizontal] =
                fields->at(site.latitude, site.longitude, std::min(radius, double{top}));
            const double new_vsv = m.vsv * (1 + vertical), new_vsh = m.vsh * (1 + horizontal);
            const double vs = std::sqrt((new_vsv * new_vsv + new_vsh * new_vsh) / (m.vsv * m.vsv + m.vsh * m.vsh)) - 1;
            perturb(m, 0.4 * vs, 0.5 * vs, 0.5 * vs, vertical, horizontal);
          }};
}

}  // namespace lehmann
