/// The file that `lehmann mesh` leaves for `lehmann solve`. docs/running.md describes its format.
///
/// It holds what is slow to make: the elements' shapes and their medium. They stand in the common order of the
/// elements, so any number of ranks can read it; each rebuilds its own topology, which takes no time.
#pragma once

#include <filesystem>

#include "base/communicator.hpp"
#include "formats/run_directory.hpp"
#include "mesher/mesh_model.hpp"

namespace lehmann {

/// LOCAL_PATH
std::filesystem::path mesh_folder(const RunDirectory& run);
std::filesystem::path mesh_file_path(const RunDirectory& run);

/// All ranks take part. The root writes the file, whole or not at all.
void write_mesh_file(const RunDirectory& run, const Mesh& mesh, const MeshModel& model, const Communicator& ranks);

/// Throws InputError if the file is missing or cut short, or was made from other settings or model files than `run`.
void check_mesh_file(const RunDirectory& run);
/// Reads a file that has passed that check. All ranks take part; those that meet damage throw InputError.
MeshModel read_mesh_file(const RunDirectory& run, const Mesh& mesh, const Communicator& ranks);

}  // namespace lehmann
