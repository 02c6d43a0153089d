/// What a kernel run writes, element by element, on the 5 x 5 x 5 points of the slices.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "adjoint/sensitivity.hpp"
#include "formats/run_directory.hpp"
#include "formats/slices.hpp"

namespace lehmann {

/// A file that every slice has.
struct KernelFile {
  SliceRegion region;
  std::string name;
  std::size_t values_per_element;
  std::function<void(std::size_t element, std::span<float> values)> fill;  ///< They are zero before.
  /// A file on faces has only some elements, and this says which.
  std::function<bool(std::size_t element)> holds;
};

/// The kernels that the Par_file asks for, and the source mask, on this rank's elements. They refer to the arguments.
std::vector<KernelFile> kernel_files(const RunDirectory& run, const Mesh& mesh, const MeshModel& model,
                                     const Sensitivity& sensitivity);

}  // namespace lehmann
