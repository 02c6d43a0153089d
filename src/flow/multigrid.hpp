/// An approximate inverse of the viscous operator A: one V-cycle of a geometric multigrid, all of it on the device.
///
/// The levels grow coarser only sideways, and the smoother solves whole radial lines (Schaffer 1998, SIAM J. Sci.
/// Comput. 20, 228-242). So neither thin layers nor a viscosity that jumps with depth, as in a stiff lid, slow it.
/// The sweeps are weighted to make a Chebyshev polynomial. No level has a matrix.
#pragma once

#include <memory>
#include <vector>

#include "flow/transfer.hpp"

namespace lehmann::flow {

class Multigrid {
 public:
  /// Both have to stay in place.
  Multigrid(ShellMesh& mesh, const Array& viscosity);
  ~Multigrid();

  /// Follows a change of the viscosity.
  void update();
  /// Measures the smoothers' largest eigenvalues. They depend on the viscosity's roughness, and so change slowly.
  void tune();

  /// What `cycle` takes as its right side: a vector field that is zero where the velocity is given.
  [[nodiscard]] Array& forces();
  /// Sets the velocity at the start of `solution`. It only launches kernels and swaps halos.
  void cycle(Array& solution) { descend(0, solution); }

 private:
  struct Level;
  void descend(std::size_t depth, Array& solution);

  std::vector<std::unique_ptr<Level>> levels_;
};

}  // namespace lehmann::flow
