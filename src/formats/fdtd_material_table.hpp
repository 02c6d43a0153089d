/// BabelViscoFDTD's MaterialProperties, with its QCorrection and QfactorCorrection. Faults go into the arguments'
/// diagnostics.
#pragma once

#include "fdtd/material.hpp"
#include "formats/named_arguments.hpp"

namespace lehmann {

/// Fitted at this frequency [Hz]. It is empty if there has been any error.
std::vector<fdtd::Material> read_material_table(NamedArguments& arguments, double frequency);

void check_poisson_ratios(NamedArguments& arguments, std::span<const fdtd::Material> materials);

}  // namespace lehmann
