/// A problem for the finite differences, from the arguments of BabelViscoFDTD's StaggeredFDTD_3D_with_relaxation and a
/// few of our own. docs/fdtd.md lists them.
#pragma once

#include <functional>
#include <string>

#include "fdtd/problem.hpp"
#include "formats/named_arguments.hpp"

namespace lehmann {

/// Vx, Sigmaxy, Pressure...
const std::string& fdtd_field_name(fdtd::Field field);

/// Runs a stage that sends no messages, and stops all ranks if it throws InputError on any.
using InStep = std::function<void(const std::function<void()>&)>;

/// What CalculateMatricesForPropagation and CheckOnlyParams tell.
struct FdtdMaterials {
  std::vector<fdtd::Material> materials;
  double step_limit = 0;
  bool has_valid_poisson_ratios = true;
};

// These throw InputError with all faults of a stage, and leave warnings in the arguments' diagnostics. Every rank takes
// part.

FdtdMaterials read_fdtd_materials(NamedArguments& arguments, const Communicator& ranks, const InStep& in_step);
fdtd::Problem read_fdtd_problem(NamedArguments& arguments, const Communicator& ranks, const InStep& in_step);

}  // namespace lehmann
