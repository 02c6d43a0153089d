/// A run directory, with every check that needs no mesh.
#pragma once

#include <array>

#include "app/request.hpp"
#include "formats/run_directory.hpp"

namespace lehmann {

/// Throws InputError for a source outside the mesh, too. Such a station is added to the warnings.
RunDirectory read_input(const Request& request);

/// The shortest and the longest period [s] that a run is meant for: the band in which Q is right.
std::array<double, 2> valid_periods(const Physics& physics);

}  // namespace lehmann
