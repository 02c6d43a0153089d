/// The noise's strength and direction on the surface, and their kernel, in SPECFEM3D_GLOBE's files.
///
/// LOCAL_TMP_PATH/procNNNNNN_reg1_{mask,normal_x,normal_y,normal_z}_noise.bin hold one list of values, slice after
/// slice. It follows the points of the run's own surface, or those of NOISE_TOMOGRAPHY/mask_noise.bin if that exists.
#pragma once

#include <span>
#include <vector>

#include "formats/kernel_files.hpp"
#include "formats/noise_field_file.hpp"

namespace lehmann {

/// Throws InputError if a file is missing, damaged, not finite or of the wrong size.
void check_noise_distribution(const RunDirectory& run);
/// Of all those files.
Checksum noise_distribution_checksum(const RunDirectory& run);
/// On this rank's surface. It sends no messages.
std::vector<NoisePoint> read_noise_distribution(const RunDirectory& run, const Discretization& problem,
                                                const SurfaceShare& share);

/// OUTPUT_FILES/mask_noise.bin: six records, with r / R, colatitude, longitude and three times the strength of each
/// point of the surface. All ranks take part.
void write_noise_mask(const RunDirectory& run, const Discretization& problem, std::span<const NoisePoint> noise,
                      const SurfaceShare& share, const Communicator& ranks);

/// sigma_kernel, from `NoiseSource::strength_kernel`. It refers to `mesh`.
KernelFile noise_strength_file(const Mesh& mesh, std::vector<double> kernel);

}  // namespace lehmann
