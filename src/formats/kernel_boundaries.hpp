/// SAVE_KERNELS_BOUNDARY: the kernels of the discontinuities' relief, on 5 x 5 points a face. See docs/adjoint.md.
#pragma once

#include <vector>

#include "formats/kernel_files.hpp"

namespace lehmann {

/// Adds two files for each discontinuity: its kernel, and its points. They refer to the arguments.
void add_boundary_files(const RadialModel& reference, const Mesh& mesh, const MeshModel& model,
                        const Sensitivity& sensitivity, std::vector<KernelFile>& files);

}  // namespace lehmann
