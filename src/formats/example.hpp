/// The project's DATA folder, built into the program.
#pragma once

#include <filesystem>

namespace lehmann {

/// Writes DATA/Par_file, DATA/CMTSOLUTION and DATA/STATIONS under `path`, which it creates if need be. If any of them
/// exists, it throws InputError and writes nothing.
void write_example_run_directory(const std::filesystem::path& path);

}  // namespace lehmann
