/// Radial models from tables of nodes: Mineos cards and TauP's .nd files.
#pragma once

#include <string>
#include <vector>

#include "earth/model_text.hpp"
#include "earth/radial_model.hpp"

namespace lehmann {

struct RadialTable {
  /// Linear in radius between the nodes. The rock below an ocean goes on up to sea level.
  RadialModel model;
  double ocean_depth = 0;  ///< Of the fluid that lay on top [km].
  std::vector<std::string> notes;
};

/// It tells the format from the first line of numbers. Throws InputError with every faulty row.
RadialTable read_radial_table(ModelText& text, std::string name);

}  // namespace lehmann
