/// The published 3-D models of mantle and core. Each is one source file, with its reader and its reference.
///
/// `mantle` is where a model acts: from the core up to the Moho, or under a 3-D crust up to the surface. Above the
/// depth at which a model ends, its top values go on.
#pragma once

#include <filesystem>

#include "earth/figure.hpp"
#include "earth/overlay.hpp"
#include "earth/radial_model.hpp"

namespace lehmann {

/// PREM's Moho [km], where most mantle models end.
inline constexpr double prem_moho_depth = 24.4;

/// S20RTS or S40RTS, of degree 20 or 40, with P speeds from the model P12 and d ln rho = 0.4 d ln vs.
Overlay read_ritsema_with_p12(const std::filesystem::path& shear, int most_degree, const std::filesystem::path& p12,
                              RadialRange mantle);

/// The same as in the papers: d ln rho = 0.5 d ln vs, and d ln vp / d ln vs falls linearly from 0.5 at the Moho.
Overlay read_ritsema_scaled(const std::filesystem::path& shear, int most_degree, double ratio_at_core,
                            RadialRange mantle);

/// SGLOBE-rani, from its files for vsv and vsh; its isotropic form has one file for both.
Overlay read_sglobe_rani(const std::filesystem::path& vsv, const std::filesystem::path& vsh, RadialRange mantle);

/// S362ANI, S362WMANI, S362ANI_PREM or S2.9EA. The depths [km] are those of the reference model's discontinuities.
struct KustowskiModel {
  Overlay speeds;
  InnerRelief relief;
};
KustowskiModel read_s362ani(const std::filesystem::path& path, double upper_depth, double lower_depth,
                            RadialRange mantle);

/// QRFSI12, which sets Q in the whole Earth. A 3-D crust should take `qrfsi12_crust_q`.
Overlay read_qrfsi12(const std::filesystem::path& coefficients, const std::filesystem::path& profile,
                     RadialRange mantle);
inline constexpr double qrfsi12_crust_q = 600;

/// A point-profile model: changes of shear speed on a regular grid.
Overlay read_point_profiles(const std::filesystem::path& path, RadialRange mantle);

/// The inner core of Ishii et al. (2002), anisotropic about the axis of rotation.
Overlay ishii_inner_core(const RadialModel& reference);

}  // namespace lehmann
