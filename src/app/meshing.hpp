/// Building the mesh: the first half of `lehmann run`, and all of `lehmann mesh`.
#pragma once

#include "app/request.hpp"
#include "base/communicator.hpp"
#include "formats/run_directory.hpp"
#include "mesher/mesh_model.hpp"

namespace lehmann {

enum class MeshSource { built, file };

/// This rank's part of a run's mesh, with its medium.
struct MeshPart {
  /// All ranks take part. Writes nothing.
  MeshPart(const RunDirectory& run, MeshSource source, const Communicator& ranks);

  Mesh mesh;
  MeshModel model;
};

/// `lehmann mesh`. All ranks take part.
void make_mesh(const Request& request, const Communicator& ranks);

}  // namespace lehmann
