/// A model of crust and mantle on a netCDF grid, as the IRIS Earth Model Collaboration (EMC) distributes them.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "earth/overlay.hpp"
#include "earth/radial_model.hpp"
#include "earth/topography.hpp"

namespace lehmann {

struct GridModelOptions {
  RadialRange mantle;        ///< Where a grid acts that starts below the crust.
  bool with_q = true;        ///< Take Q from the file, if it has it.
  bool mean_beside = false;  ///< Beside an absolute grid lies its mean at each depth, not the model beneath it.
  std::shared_ptr<const Topography> topography;  ///< The surface, for depths that count from sea level.
};

struct GridModel {
  /// Trilinear within the grid. It fades out over 5° beside the grid and over 50 km below it.
  Overlay overlay;
  /// It gives absolute values from the surface down, so it needs the mesh of a 3-D crust.
  bool replaces_crust = false;
  std::vector<std::string> notes;
};

GridModel read_grid_model(const std::filesystem::path& path, const RadialModel& reference,
                          const GridModelOptions& options);

}  // namespace lehmann
