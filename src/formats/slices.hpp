/// SPECFEM3D_GLOBE's files of a mesh's slices, procNNNNNN_regN_<name>.bin, as post-processing tools read them.
///
/// An element has 5 x 5 x 5 points, the first index fastest and the third upward.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>

#include "formats/parameters.hpp"

namespace lehmann {

inline constexpr std::size_t slice_points_per_element = 125, slice_points_per_face = 25;

enum class SliceRegion { crust_and_mantle = 1, outer_core = 2, inner_core = 3 };

/// NCHUNKS x NPROC_XI x NPROC_ETA. The slice number is (chunk - 1) NPROC_XI NPROC_ETA + i_eta NPROC_XI + i_xi.
int slice_count(const Parameters& parameters);

/// The files of one region of one slice. Sizes that do not agree throw std::invalid_argument.
struct SliceFiles {
  std::filesystem::path folder;  ///< It has to exist.
  int slice = 0;
  SliceRegion region = SliceRegion::crust_and_mantle;

  [[nodiscard]] std::filesystem::path path(std::string_view name) const;

  /// Records 1 to 6 of solver_data.bin. `points` has x, y and z of each, in the unit of the planet's `radius`.
  /// `point_numbers` count from 0, element by element.
  void write_mesh(std::span<const float> points, std::span<const std::int32_t> point_numbers, double radius) const;
  /// A model or a kernel, with a value for each point of each element or face. Speeds are in km/s and density in g/cm³.
  void write_values(std::string_view name, std::span<const float> values) const;
};

}  // namespace lehmann
