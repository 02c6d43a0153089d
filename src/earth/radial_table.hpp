/// Radial models from tables of nodes: Mineos cards and TauP's .nd files.
#pragma once

#include <string>
#include <vector>

#include "earth/model_text.hpp"
#include "earth/radial_model.hpp"

namespace lehmann {

/// A discontinuity with fluid on both sides.
struct FluidInterface {
  Place place;                                  ///< Of the row for its deeper side.
  double depth = 0;                             ///< [km]
  double density_above = 0, density_below = 0;  ///< [g/cm³]
};

struct RadialTable {
  /// Linear in radius between the nodes. The rock below an ocean goes on up to sea level.
  RadialModel model;
  double ocean_depth = 0;  ///< Of the fluid that lay on top [km].
  std::vector<std::string> notes;
  std::vector<FluidInterface> fluid_interfaces;  ///< From the centre up; none within an ocean.
};

/// It tells the format from the first line of numbers. Throws InputError with every faulty row.
RadialTable read_radial_table(ModelText& text, std::string name);

}  // namespace lehmann
