#include "app/noise_pass.hpp"

#include <cmath>

#include "app/failures.hpp"
#include "formats/noise_distribution.hpp"

namespace lehmann {

NoisePass::NoisePass(const Solver& solver, const RunDirectory& run)
    : solver_(solver), run_(run), input_(run.noise.value()), share_(solver.problem().mesh, solver.ranks()) {
  const Discretization problem = solver_.problem();
  GeneratingField field;
  together(solver_.ranks(), [&] {
    distribution_ = input_.has_distribution ? read_noise_distribution(run_, problem, share_) : uniform_noise(problem);
    if (!input_.is_generating) field = read_generating_field(run_, share_);
  });
  if (input_.is_generating) return;
  const double stiffness = noise_force_unit * newton / std::pow(noise_length_unit, 3);
  source_ = std::make_unique<NoiseSource>(solver_.backend(), problem, solver_.ranks(), std::move(field), distribution_,
                                          NoiseSource::Plan{input_.duration, stiffness, device_budget()});
}

// A CPU's frames are in its memory already. A GPU leaves most of its own to the kernels' forward field.
std::size_t NoisePass::device_budget() const {
  const Backend& device = solver_.backend();
  return device.info().is_gpu ? device.free_bytes() / solver_.device_choice().sharers / 4 : 0;
}

std::unique_ptr<Simulation> NoisePass::simulate(double time_step, const Recording& recording) {
  const Discretization problem = solver_.problem();
  auto simulation = std::make_unique<Simulation>(
      solver_.backend(), solver_.field(), problem, solver_.ranks(), source_ ? source_->time_step() : time_step,
      source_ ? std::span<const Source>() : run_.sources, recording, source_.get());
  if (input_.is_generating) {
    generation_ =
        std::make_unique<NoiseGeneration>(solver_.backend(), solver_.field(), *simulation, problem,
                                          NoiseGeneration::Plan{input_.duration, input_.bandwidth, device_budget()});
  }
  return simulation;
}

void NoisePass::add_kernel_to(AdjointPass& adjoint) {
  adjoint.add_kernel(
      {[this](int step, double unit) { source_->add_products(step, unit, solver_.field().displacement()); },
       [this](StateArchive& state) { source_->archive_products(state, share_); }},
      [this] { return noise_strength_file(solver_.problem().mesh, source_->strength_kernel()); });
}

void NoisePass::observe() {
  if (generation_) generation_->observe();
}

void NoisePass::archive(StateArchive& state) {
  if (generation_) generation_->archive(state, share_);
}

void NoisePass::write() const {
  if (generation_) write_generating_field(run_, generation_->result(), share_, solver_.ranks());
  write_noise_mask(run_, solver_.problem(), distribution_, share_, solver_.ranks());
  if (solver_.ranks().is_root()) write_noise_notes(run_);
}

}  // namespace lehmann
