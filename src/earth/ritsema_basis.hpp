/// The basis of S20RTS, S40RTS and SGLOBE-rani: spherical harmonics times 21 splines in radius.
/// Ritsema, van Heijst & Woodhouse (1999), Science 286, 1925-1928.
#pragma once

#include <filesystem>
#include <memory>

#include "earth/overlay.hpp"
#include "earth/sphere_grid.hpp"

namespace lehmann {

/// From PREM's core to its Moho.
inline constexpr RadialRange ritsema_range{3480, 6346.6};

/// A file of coefficients: for each knot from the Moho down, those of every harmonic up to `most_degree`.
struct RitsemaFile {
  std::filesystem::path path;
  int most_degree = 0;
};

/// Two fields as functions of radius, a file for each. An empty path leaves its field zero.
std::shared_ptr<const SplineVolume<2>> read_ritsema_fields(const RitsemaFile& first, const RitsemaFile& second);

}  // namespace lehmann
