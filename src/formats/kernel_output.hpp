/// Kernels as slice files, procNNNNNN_regR_<name>_kernel.bin, which do not depend on the number of ranks.
#pragma once

#include <filesystem>

#include "adjoint/sensitivity.hpp"
#include "base/communicator.hpp"
#include "formats/run_directory.hpp"

namespace lehmann {

/// LOCAL_TMP_PATH
std::filesystem::path kernel_folder(const RunDirectory& run);

/// The kernels that the Par_file asks for, and the source mask, from this rank's part of the mesh. All ranks take part.
void write_kernels(const RunDirectory& run, const Mesh& mesh, const MeshModel& model, const Sensitivity& sensitivity,
                   const Communicator& ranks);

}  // namespace lehmann
