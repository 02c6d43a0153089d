/// Kernels as slice files, procNNNNNN_regR_<name>_kernel.bin, which do not depend on the number of ranks.
#pragma once

#include <filesystem>

#include "base/communicator.hpp"
#include "formats/kernel_files.hpp"

namespace lehmann {

/// LOCAL_TMP_PATH
std::filesystem::path kernel_folder(const RunDirectory& run);

/// `mesh` and `model` are this rank's part. All ranks take part.
void write_kernels(const RunDirectory& run, const Mesh& mesh, const MeshModel& model,
                   const std::vector<KernelFile>& files, const Communicator& ranks);

}  // namespace lehmann
