/// What SAVE_MESH_FILES writes into LOCAL_PATH. `mesh` and `model` are this rank's part of the run's mesh.
#pragma once

#include "base/communicator.hpp"
#include "formats/run_directory.hpp"
#include "formats/slices.hpp"
#include "mesher/mesh_model.hpp"

namespace lehmann {

/// Undoes `point_model`.
Material material_of(const PointModel& point);
/// The region of each layer.
std::vector<SliceRegion> slice_regions(const Lattice& lattice);
/// mu0 [GPa], the unit of azimuthal anisotropy: the reference model's mean at an undeformed radius within the layer.
float reference_shear_modulus(const RadialModel& reference, const Layer& layer, double radius);

/// mesh.vtu or mesh.pvtu: each element as one cell, with the model at its corners. All ranks take part.
void write_mesh_picture(const RunDirectory& run, const Mesh& mesh, const MeshModel& model, const Communicator& ranks);

/// This rank's share of SPECFEM3D_GLOBE's slice files: the points, and with SAVE_MESH_FILES the model. They do not
/// depend on the number of ranks. It sends no messages, so any thread may call it.
void write_slices(const RunDirectory& run, const Mesh& mesh, const MeshModel& model, const Communicator& ranks);

}  // namespace lehmann
