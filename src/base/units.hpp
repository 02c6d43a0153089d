/// Inside Lehmann, lengths are in km, times in s, densities in g/cm³ and angles in radians. Speeds are then in km/s
/// and moduli in GPa, and every quantity of a planet lies comfortably within single precision. A name or a comment
/// says so wherever another unit is used.
#pragma once

#include <numbers>

namespace lehmann {

inline constexpr double pi = std::numbers::pi;
inline constexpr double degree = pi / 180;

inline constexpr double metre = 1e-3;                         ///< in km
inline constexpr double newton = 1e-15;                       ///< in GPa km²
inline constexpr double gravitational_constant = 6.67384e-8;  ///< in cm³/(g s²), CODATA 2010
inline constexpr double sea_water_density = 1.02;

}  // namespace lehmann
