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
  struct Term {
    int target, source;
    std::array<float, 9> weights;
  };
  struct Matrix {
    Matrix(Device& device, int targets, int width, std::span<const Term> terms);
    DeviceBuffer<int> starts, sources;
    DeviceBuffer<float> weights;
  };
  Transfer(const ShellMesh& fine, ShellMesh& coarse, const std::vector<Term>& interpolation);
  static std::vector<Term> interpolation_terms(const Surface& fine, const Surface& coarse);
  static std::vector<Term> transposed_terms(const Surface& fine, std::span<const Term> terms);
  static std::vector<Term> averaging_terms(const Surface& fine, const Surface& coarse);

  const ShellMesh& fine_;
  ShellMesh& coarse_;
  Matrix prolongation_, restriction_, averaging_;
};

}  // namespace lehmann::flow
