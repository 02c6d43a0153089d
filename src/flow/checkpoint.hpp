/// The state of a convection in an HDF5 file, which any number of ranks can take up on any device.
#pragma once

#include <filesystem>

#include "flow/convection.hpp"

namespace lehmann::flow {

/// Every rank takes part, and the root writes.
void write_checkpoint(const std::filesystem::path& path, Convection& convection);

/// Its steps so far. Throws InputError unless it is a checkpoint of this problem's mesh; it sends no messages.
std::vector<Statistics> read_history(const std::filesystem::path& path, const Problem& problem);

/// In place of Convection::start.
void resume_from(const std::filesystem::path& path, Convection& convection);

}  // namespace lehmann::flow
