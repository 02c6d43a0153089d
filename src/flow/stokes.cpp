#include "flow/stokes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace lehmann::flow {
namespace {

int whole_pieces(int size) { return (size / dot_piece + 1) * dot_piece; }

std::vector<float> uniform_pressure(const ShellMesh& mesh) {
  std::vector<float> modes(std::size_t{4} * mesh.cells() * mesh.layers());
  for (int cell = 0; cell < mesh.cells(); ++cell) std::fill_n(&modes[4 * cell * mesh.layers()], mesh.layers(), 1);
  return modes;
}

/// Messages between ranks cannot be part of what a device repeats.
std::function<void()> recorded(const ShellMesh& mesh, std::function<void()> work) {
  return mesh.ranks().size() == 1 ? mesh.device().repeatable(std::move(work)) : work;
}

}  // namespace

Stokes::Stokes(ShellMesh& mesh, const Problem& problem)
    : mesh_(mesh),
      problem_(problem),
      pressure_start_(mesh.field_size(3)),
      size_(whole_pieces(pressure_start_ + 4 * mesh.cells() * mesh.layers())),
      viscosity_(mesh, problem.rheology),
      multigrid_(mesh, viscosity_.values()),
      gmres_(mesh.device(), mesh.reduction(), size_, uniform_pressure(mesh), pressure_start_),
      state_(mesh.device(), size_, "flow"),
      earlier_state_(mesh.device(), size_, "flow"),
      velocity_(mesh.device(), mesh.field_size(3), "flow"),
      load_(mesh.device(), mesh.field_size(3), "buoyancy"),
      pressure_factors_(mesh.device(), std::size_t{16} * mesh.cells() * mesh.layers(), "pressure's mass"),
      radii_(mesh.device(), as_lines({mesh.radial().radii()}, mesh.radial().stride()), "rows"),
      row_weights_(mesh.device(), as_lines({mesh.radial().weights()}, mesh.radial().stride()), "rows"),
      load_rows_(mesh.device(), std::size_t{2} * mesh.radial().stride(), "rows") {
  precondition_ = recorded(mesh, [this] {
    multigrid_.cycle(gmres_.correction());
    mesh_.on_elements(kernels::flow_stokes, "correct_pressure", pressure_factors_, gmres_.trial(), pressure_start_,
                      gmres_.correction());
  });
  factor_ = recorded(mesh, [this] {
    multigrid_.update();
    mesh_.on_elements(kernels::flow_stokes, "factor_pressure_mass", viscosity_.values(), pressure_factors_,
                      pressure_start_, gmres_.weights());
  });
}

StokesEffort Stokes::solve(const Array& temperature, double time, double ahead) {
  mesh_.device().launch(kernels::flow_vectors, "extrapolate", size_, static_cast<float>(ahead), state_, earlier_state_);
  set_boundary_velocities(time);
  set_load(temperature);
  if (is_viscosity_due()) update_viscosity(temperature);
  StokesEffort effort{solve_linear(), 1};
  publish_velocity();

  // Picard's iteration, until a pass no longer changes the velocity.
  for (double change = 1; viscosity_.feels_stress() && change > problem_.stress_tolerance; ++effort.passes) {
    if (effort.passes == problem_.most_passes) {
      throw NoConvergence(fmt::format(
          "the stress-dependent viscosity did not converge: pass {} still changed the velocity by {:.1e}, not {:.1e}",
          effort.passes, change, problem_.stress_tolerance));
    }
    update_viscosity(temperature);
    effort.iterations += solve_linear();
    Array& difference = gmres_.correction();
    difference.copy(velocity_);
    publish_velocity();
    mesh_.on_nodes(kernels::flow_vectors, "subtract_vectors", velocity_, difference);
    const double moved = mesh_.root_mean_square(difference);
    change = moved == 0 ? 0 : moved / mesh_.root_mean_square(velocity_);
  }
  return effort;
}

void Stokes::resume(const Array& temperature) {
  has_flow_ = true;
  if (is_viscosity_due()) update_viscosity(temperature);
  set_load(temperature);
  publish_velocity();
}

bool Stokes::is_viscosity_due() const {
  return updates_ == 0 || viscosity_.feels_stress() ||
         (problem_.rheology.follows_temperature && viscosity_.feels_temperature());
}

void Stokes::update_viscosity(const Array& temperature) {
  viscosity_.update(temperature, has_flow_ ? &state_ : nullptr);
  factor_();
  ++updates_;
  if (updates_ % 32 == 1 || (viscosity_.feels_stress() && std::has_single_bit(updates_))) multigrid_.tune();
  mesh_.on_nodes(kernels::flow_vectors, "weigh_nodes", row_weights_, static_cast<float>(velocity_weight()),
                 gmres_.weights());
}

// In the norm, a velocity counts like the pressure that it would raise in a wave as long as the shell is thick.
double Stokes::velocity_weight() const {
  const std::vector<double>& bounds = mesh_.radial().bounds();
  return viscosity_.harmonic_mean() * std::pow(2 * pi / (bounds.back() - bounds.front()), 2);
}

void Stokes::set_load(const Array& temperature) {
  std::vector<double> weights = mesh_.radial().weights();
  for (double& weight : weights) weight *= problem_.rayleigh;
  load_rows_.upload(as_lines({mesh_.lateral_means(temperature), weights}, mesh_.radial().stride()));
  mesh_.on_nodes(kernels::flow_vectors, "find_buoyancy", load_rows_, temperature, load_);
}

void Stokes::set_boundary_velocities(double time) {
  for (const Boundary* boundary : {&problem_.bottom, &problem_.top}) {
    if (!boundary->velocity) continue;
    std::vector<float> values;
    for (const SurfaceNode& node : mesh_.surface().nodes()) {
      const std::array<double, 2> velocity = boundary->velocity(node.axes[2], time);
      for (int c = 0; c < 2; ++c) values.push_back(node.on_wall[c] ? 0 : static_cast<float>(velocity[c]));
    }
    mesh_.set_row(state_, 3, 2, boundary == &problem_.top ? mesh_.radial().top_row() : 0, values);
  }
}

void Stokes::correct(float load_factor) {
  mesh_.on_elements(kernels::flow_stokes, "share_forces", viscosity_.values(), gmres_.trial(), pressure_start_,
                    mesh_.shares());
  mesh_.assemble_residual(load_factor, load_, multigrid_.forces());
  precondition_();
}

// Where pressure all but balances the load, the velocity is a small part of the norm, and the tolerance shrinks with
// it.
int Stokes::solve_linear() {
  for (int iterations = 0;;) {
    const double tolerance = std::max(problem_.tolerance * velocity_share_, finest_tolerance);
    const Convergence result =
        gmres_.solve([this](float share) { correct(share); }, tolerance, problem_.most_iterations - iterations, state_);
    iterations += result.iterations;
    if (!(result.error <= tolerance)) {
      const auto [least, most] = std::minmax_element(viscosity_.layer_means().begin(), viscosity_.layer_means().end());
      throw NoConvergence(fmt::format(
          "the Stokes solve did not converge: after {} iterations its error is {:.1e}, not {:.1e}. The layers' mean "
          "viscosities range from {:.1e} to {:.1e}",
          iterations, result.error, tolerance, *least, *most));
    }
    has_flow_ = true;
    const double velocity = mesh_.root_mean_square(state_) * std::sqrt(velocity_weight() * mesh_.volume());
    velocity_share_ = velocity < result.size / 5 ? 5 * velocity / result.size : 1;
    if (result.error <= 2 * std::max(problem_.tolerance * velocity_share_, finest_tolerance)) return iterations;
  }
}

// The solver's own state turns with its stiffest layers. Were they to move, the round-off of their velocity would be a
// large stress.
void Stokes::publish_velocity() {
  velocity_.copy(state_);
  if (!problem_.domain.is_global() || problem_.top.velocity || problem_.bottom.velocity) return;
  const RadialGrid& radial = mesh_.radial();
  const std::vector<double> spins = mesh_.sum_by_row("sum_spin", 3, state_);
  for (Array* field : {&velocity_, &state_}) {
    Vec3 momentum;
    double inertia = 0;
    for (int point = 0; point < 3 * radial.layers(); ++point) {
      const int layer = point / 3, row = radial.row(layer, point % 3);
      const double mass = radial.weight(layer, point % 3) * (field == &state_ ? viscosity_.layer_means()[layer] : 1);
      const double radius = radial.radii()[row];
      for (int j = 0; j < 3; ++j) momentum[j] += mass * radius * spins[j * radial.rows() + row];
      inertia += 2.0 / 3 * mesh_.surface().area() * mass * radius * radius;
    }
    const Vec3 rate = momentum / inertia;
    mesh_.on_nodes(kernels::flow_vectors, "remove_rotation", radii_, static_cast<float>(rate.x),
                   static_cast<float>(rate.y), static_cast<float>(rate.z), *field);
  }
}

std::array<std::vector<double>, 2> Stokes::boundary_stresses() {
  mesh_.on_elements(kernels::flow_stokes, "share_forces", viscosity_.values(), state_, pressure_start_, mesh_.shares());
  mesh_.assemble_residual(1, load_, multigrid_.forces(), true);
  std::array<std::vector<double>, 2> stresses;
  for (int side = 0; side < 2; ++side) {
    stresses[side] = mesh_.per_area(multigrid_.forces(), 3, side * mesh_.radial().top_row());
    for (double& stress : stresses[side]) stress *= side == 0 ? 1 : -1;
  }
  return stresses;
}

}  // namespace lehmann::flow
