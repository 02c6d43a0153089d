/// Restarted GMRES with the preconditioner on the left (Saad & Schultz 1986, SIAM J. Sci. Stat. Comput. 7, 856-869).
///
/// What it minimises is then close to the error itself. The plain residual would not do in single precision: the
/// round-off of a converged solution gives it 1e-4 of the load, and far more in a stiff region.
///
/// An iteration waits for the device once. Its one pass over the basis also gives the directions' products with each
/// other, which makes Gram-Schmidt as exact as if it were done twice (Świrydowicz et al. 2021, Numer. Linear Algebra
/// Appl. 28, e2343).
#pragma once

#include <functional>

#include "flow/reduction.hpp"

namespace lehmann::flow {

struct Convergence {
  int iterations = 0;
  double error = 0;  ///< Relative to the solution.
  double size = 0;   ///< Of the solution, roughly.
};

class Gmres {
 public:
  /// `size` is a multiple of dot_piece. A correction is only sought up to a multiple of `ignored`, a direction that
  /// the operator all but annihilates; the solution is kept orthogonal to it.
  Gmres(Device& device, Reduction& reduction, int size, std::span<const float> ignored, std::size_t ignored_start);

  /// Of the squares in the norm.
  [[nodiscard]] Array& weights() { return weights_; }
  [[nodiscard]] const Array& trial() const { return trial_; }
  [[nodiscard]] Array& correction() { return correction_; }

  /// For the system K x = b and the preconditioner P, `correct(share)` sets correction = P^-1 (share × b - K trial).
  Convergence solve(const std::function<void(float)>& correct, double tolerance, int most_iterations, Array& solution);

 private:
  /// A vector's parts along the directions, and the length of the rest.
  struct Parts {
    std::vector<double> along;
    double rest;
  };
  [[nodiscard]] Parts take_apart(const Array& vector, int directions);
  /// Makes the rest of the correction the next direction, and the trial vector.
  void extend(const Parts& parts);
  /// to = factor × from + sum of coefficients × directions
  void combine(std::span<const double> coefficients, bool extends, double factor, const Array& from, Array& to);

  Device& device_;
  Reduction& reduction_;
  int size_;
  Array weights_, trial_, correction_, basis_;  ///< The basis starts with the ignored direction.
  std::array<std::array<double, most_directions>, most_directions> gram_{};
};

}  // namespace lehmann::flow
