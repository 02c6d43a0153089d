/// The flow that a temperature drives.
///
/// GMRES solves for velocity and pressure together. Its preconditioner is a step of Uzawa's iteration: one multigrid
/// cycle for the velocity, and then the pressure that answers what is left of the divergence.
#pragma once

#include "base/joint_failure.hpp"
#include "flow/gmres.hpp"
#include "flow/multigrid.hpp"
#include "flow/viscosity.hpp"

namespace lehmann::flow {

class NoConvergence : public JointFailure {
 public:
  using JointFailure::JointFailure;
};

struct StokesEffort {
  int iterations = 0;
  int passes = 0;  ///< More than one if the viscosity feels stress.
};

class Stokes {
 public:
  /// Both have to stay in place.
  Stokes(ShellMesh& mesh, const Problem& problem);

  /// Starts from the last solution, carried `ahead` times its last change further. Throws NoConvergence.
  StokesEffort solve(const Array& temperature, double time, double ahead);

  /// Where nothing holds the shell, it has no angular momentum.
  [[nodiscard]] const Array& velocity() const { return velocity_; }
  [[nodiscard]] const Viscosity& viscosity() const { return viscosity_; }
  /// The buoyancy, as a force on each node.
  [[nodiscard]] const Array& load() const { return load_; }
  /// The radial stress on the bottom and on the top at each node, as the force that holds the node in place, over its
  /// area. That is the consistent boundary flux of Zhong, Gurnis & Hulbert (1993), Phys. Earth Planet. Inter. 78, 1-8.
  [[nodiscard]] std::array<std::vector<double>, 2> boundary_stresses();

  /// The last solution and the one before it: a velocity, and from `pressure_start` on a pressure.
  [[nodiscard]] Array& state(int age) { return age == 0 ? state_ : earlier_state_; }
  [[nodiscard]] int pressure_start() const { return pressure_start_; }
  /// Takes up states that were set from outside. A viscosity that does not follow the temperature keeps the first.
  void resume(const Array& temperature);

 private:
  [[nodiscard]] bool is_viscosity_due() const;
  void update_viscosity(const Array& temperature);
  void set_load(const Array& temperature);
  void set_boundary_velocities(double time);
  void correct(float load_factor);
  int solve_linear();
  [[nodiscard]] double velocity_weight() const;
  void publish_velocity();

  ShellMesh& mesh_;
  const Problem& problem_;
  int pressure_start_, size_;
  Viscosity viscosity_;
  Multigrid multigrid_;
  Gmres gmres_;
  Array state_, earlier_state_, velocity_, load_, pressure_factors_, radii_, row_weights_, load_rows_;
  std::function<void()> precondition_, factor_;
  unsigned updates_ = 0;
  double velocity_share_ = 1;
  bool has_flow_ = false;
};

}  // namespace lehmann::flow
