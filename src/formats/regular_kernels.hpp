/// SAVE_REGULAR_KL: the kernels of crust and mantle on the grid of DATA/kl_reg_grid.txt. See docs/adjoint.md.
#pragma once

#include <vector>

#include "base/communicator.hpp"
#include "formats/kernel_files.hpp"
#include "wave/element_sets.hpp"

namespace lehmann {

/// Its points go from -90 to 90 degrees of geocentric latitude, and from 0 to 360 of longitude, which is the fastest.
struct GridLayer {
  double depth;                          ///< [km]
  double latitude_step, longitude_step;  ///< In degrees.

  [[nodiscard]] std::size_t rows() const { return static_cast<std::size_t>(180 / latitude_step + 1e-6) + 1; }
  [[nodiscard]] std::size_t columns() const { return static_cast<std::size_t>(360 / longitude_step + 1e-6) + 1; }
  [[nodiscard]] std::size_t size() const { return rows() * columns(); }
  [[nodiscard]] double latitude(std::size_t row) const { return static_cast<double>(row) * latitude_step - 90; }
  [[nodiscard]] double longitude(std::size_t column) const { return static_cast<double>(column) * longitude_step; }
};
using RegularGrid = std::vector<GridLayer>;

/// Throws InputError if the file cannot be read.
RegularGrid read_regular_grid(const RunDirectory& run, Diagnostics& diagnostics);

/// One binary file for each kernel, with the whole grid, and all kernels as netCDF. All ranks take part.
void write_regular_kernels(const RunDirectory& run, const Discretization& problem, const RegularGrid& grid,
                           const std::vector<KernelFile>& files, const Communicator& ranks);

}  // namespace lehmann
