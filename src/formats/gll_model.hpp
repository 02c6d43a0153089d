/// MODEL = gll: crust and mantle from the slice files in DATA/GLL, on the mesh of a base model that gives all else.
///
/// Files of this very mesh are read point for point, which undoes SAVE_MESH_FILES. Those of any other, such as
/// SPECFEM3D_GLOBE's, become a function of position through their solver_data.bin, and are meshed like any 3-D model.
#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "formats/model_fields.hpp"
#include "formats/run_directory.hpp"
#include "formats/slice_share.hpp"
#include "mesher/mesh_model.hpp"

namespace lehmann {

/// Whether this root of a MODEL, in lower case, is one of the gll names.
bool is_gll_root(std::string_view root);

/// Bad files throw InputError.
class GllModel {
 public:
  /// `shape` is the base model without what varies laterally in its material.
  GllModel(const std::filesystem::path& run_directory, std::string_view root, EarthModel shape);

  /// What the planet has to have, so that there is room for the files' values at every point of `mantle`.
  static Overlay overlay(const std::shared_ptr<const GllModel>& model, RadialRange mantle);
  [[nodiscard]] std::vector<std::filesystem::path> files() const;

  /// Finds out which mesh the files are of, before the planet is first sampled. Returns a note for the log.
  std::string fit_to(const MeshSpec& spec, const EarthModel& earth);
  /// Puts the values of files of this mesh in place of the base model's.
  void replace_values(const Mesh& mesh, MeshModel& model) const;

 private:
  class OtherMesh;
  /// Of one point, in the order of `names_`.
  using Sample = std::array<double, 9>;

  void replace_element(std::span<const FieldValues> fields, int slice, std::size_t index, const Mesh& mesh,
                       std::size_t element, MeshModel& model) const;
  [[nodiscard]] std::vector<FieldValues> read_slice(int slice) const;
  /// Why the files are not of this mesh; empty if they are.
  [[nodiscard]] std::string difference_from(const Lattice& lattice, const EarthModel& earth) const;
  [[nodiscard]] Material material_from(const Sample& sample, double own_q) const;
  [[nodiscard]] Stiffness stiffness_from(const Sample& sample) const;

  EarthModel shape_;
  std::filesystem::path folder_;
  bool azimuthal_, has_mesh_;
  ModelFields fields_;
  std::vector<std::string> names_;
  SliceShare slices_;
  std::shared_ptr<const OtherMesh> other_mesh_;
};

/// The run's model on a part of its mesh. It sends no messages.
MeshModel sample_run_model(const RunDirectory& run, const Mesh& mesh);

}  // namespace lehmann
