/// Whole fields in SPECFEM3D_GLOBE's slice files, shared among any number of ranks.
///
/// A file that is missing, damaged, of another size or not finite throws InputError. Nothing here sends a message.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/communicator.hpp"
#include "fields/field_mesh.hpp"
#include "formats/slices.hpp"

namespace lehmann {

/// The name of the files that hold the geometry.
inline constexpr const char* slice_mesh_name = "solver_data";

inline constexpr std::size_t longest_slice_list = 1 << 24;  ///< Of slices or folders [bytes].

/// How many slices a folder has of this name, in any region: one more than the highest number.
int count_slices(const std::filesystem::path& folder, std::string_view name);

/// Records 1 to 6 of solver_data.bin, on a planet of this radius [km].
FieldMesh read_slice_mesh(const SliceFiles& files, double radius);
FieldValues read_slice_values(const SliceFiles& files, std::string_view name, std::size_t elements);

/// One rank's run of the slices of one region. Its fields hold them one after the other. A slice may lack a region.
class SliceShare {
 public:
  /// The files of this name tell the number of slices and their sizes, which all others then have to have.
  SliceShare(const std::filesystem::path& folder, std::string_view name, SliceRegion region,
             const Communicator& ranks = {});

  [[nodiscard]] int slices() const { return static_cast<int>(elements_.size()); }
  [[nodiscard]] std::size_t elements(int slice) const { return elements_[slice]; }
  /// This rank's, without those that lack the region.
  [[nodiscard]] const std::vector<int>& own_slices() const { return own_; }
  [[nodiscard]] SliceFiles files(const std::filesystem::path& folder, int slice) const {
    return {folder, slice, region_};
  }

  /// Drops this rank's slices but for those whose numbers stand in a text file.
  void keep_listed(const std::string& file);

  /// Without reading their values.
  void check_sizes(const std::filesystem::path& folder, std::string_view name) const;
  [[nodiscard]] FieldValues read(const std::filesystem::path& folder, std::string_view name) const;
  [[nodiscard]] FieldMesh read_mesh(const std::filesystem::path& folder, int slice, double radius) const;
  [[nodiscard]] FieldMesh read_mesh(const std::filesystem::path& folder, double radius) const;
  /// The folder has to exist.
  void write(const std::filesystem::path& folder, std::string_view name, std::span<const float> values) const;

 private:
  SliceRegion region_;
  std::vector<std::size_t> elements_;
  std::vector<int> own_;
};

}  // namespace lehmann
