/// Fields as one file for ParaView.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "fields/field_mesh.hpp"

namespace lehmann {

/// Throws InputError unless the name ends in .vtu, .vtk or .vtkhdf.
void check_export_name(const std::filesystem::path& file);

/// Each element becomes hexahedra between every `stride`-th of its points: 1, 2 or 4. A point that elements share has
/// the mean of their values. Coordinates are in the mesh's unit.
void export_fields(const std::filesystem::path& file, const FieldMesh& mesh, std::span<const std::string> names,
                   std::span<const FieldValues> fields, int stride);

}  // namespace lehmann
