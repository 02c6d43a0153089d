/// From one level of the multigrid to the next coarser one and back. The levels have the same layers, so each transfer
/// is a sparse matrix between surface nodes, applied to whole radial lines.
#pragma once

#include "flow/shell_mesh.hpp"

namespace lehmann::flow {

class Transfer {
 public:
  /// The meshes have to stay in place.
  Transfer(const ShellMesh& fine, ShellMesh& coarse);

  /// Adds the interpolated coarse velocity to the fine one.
  void prolong(const Array& coarse, Array& fine) const;
  /// The transpose of that, for forces.
  void restrict_forces(const Array& fine, Array& coarse) const;
  /// An arithmetic mean around each coarse point, which is close to what a Galerkin operator has.
  /// What other ranks hold counts as zero: the operator is linear in the viscosity, so the ranks' parts add up.
  void average_viscosity(const Array& fine, Array& coarse) const;

 private:
  template <std::size_t width>
  struct Entry {
    int target, source;
    std::array<float, width> weights;
  };
  using Term = Entry<9>;  ///< From one node's axes to another's.
  struct Matrix {
    template <std::size_t width>
    Matrix(Device& device, int targets, const std::vector<Entry<width>>& terms);
    DeviceBuffer<int> starts, sources;
    DeviceBuffer<float> weights;
  };
  Transfer(const ShellMesh& fine, ShellMesh& coarse, const std::vector<Term>& interpolation);
  static std::vector<Term> interpolation_terms(const Surface& fine, const Surface& coarse);
  static std::vector<Term> transposed_terms(const Surface& fine, std::span<const Term> terms);
  static std::vector<Entry<1>> averaging_terms(const Surface& fine, const Surface& coarse);

  const ShellMesh& fine_;
  ShellMesh& coarse_;
  Matrix prolongation_, restriction_, averaging_;
};

}  // namespace lehmann::flow
