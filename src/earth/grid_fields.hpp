/// The contents of a netCDF model in the conventions of the IRIS Earth Model Collaboration, without gaps.
#pragma once

#include <string>
#include <vector>

#include "earth/netcdf_grid.hpp"
#include "earth/radial_model.hpp"

namespace lehmann {

/// One variable, on the nodes of `NetcdfGrid::read`, and the members of the material that it gives.
struct GridField {
  std::vector<double Material::*> members;
  std::vector<float> values;
};

struct GridFields {
  /// The values are fractions to add to another model. Otherwise they are absolute, and give density and all speeds.
  bool relative = false;
  bool anisotropic = false;
  std::vector<GridField> fields;
  std::vector<std::string> notes;
};

/// `reference` supplies what an absolute model lacks at depth. Without `with_q`, the file's Q is passed over.
GridFields read_grid_fields(const NetcdfGrid& grid, const RadialModel& reference, bool with_q);

}  // namespace lehmann
