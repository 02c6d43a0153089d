/// SAVE_REGULAR_KL: the kernels of crust and mantle on the grid of DATA/kl_reg_grid.txt. See docs/adjoint.md.
#pragma once

#include <span>
#include <vector>

#include "base/communicator.hpp"
#include "formats/kernel_files.hpp"
#include "wave/element_sets.hpp"

namespace lehmann {

using RegularGrid = std::vector<Site>;

/// Its points, longitude fastest, then latitude, then layer. Throws InputError if the file cannot be read.
std::vector<Site> read_regular_grid(const RunDirectory& run, Diagnostics& diagnostics);

/// One file for each kernel, with the whole grid. All ranks take part.
void write_regular_kernels(const RunDirectory& run, const Discretization& problem, std::span<const Site> grid,
                           const std::vector<KernelFile>& files, const Communicator& ranks);

}  // namespace lehmann
