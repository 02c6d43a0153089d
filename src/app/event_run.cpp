#include "app/event_run.hpp"

#include "app/failures.hpp"
#include "app/kernel_budget.hpp"
#include "formats/adjoint_keys.hpp"

namespace lehmann {

EventRun::EventRun(Solver& solver, const RunDirectory& run, std::optional<double> time_step)
    : solver_(solver), run_(run) {
  const double step = time_step.value_or(solver_.time_step() * run_.parameters.number("TIME_STEP_FACTOR"));
  if (run_.noise) noise_ = std::make_unique<NoisePass>(solver_, run_);
  together(solver_.ranks(), [&] {
    const Recording recording{run_.receivers, run_.output_grid, run_.parameters.flag("SAVE_SEISMOGRAMS_STRAIN")};
    simulation_ = noise_ ? noise_->simulate(step, recording)
                         : std::make_unique<Simulation>(solver_.backend(), solver_.field(), solver_.problem(),
                                                        solver_.ranks(), step, run_.sources, recording);
  });
}

void EventRun::prepare_adjoint(AdjointInput input) {
  const Communicator& ranks = solver_.ranks();
  together(ranks, [&] {
    adjoint_ = std::make_unique<AdjointPass>(run_, std::move(input), solver_.problem(), *simulation_, ranks);
  });
  if (!makes_kernels(run_.parameters)) return;
  KernelChoice choice;
  together(ranks, [&] {
    choice = budget_kernels(run_.parameters, solver_.problem().mesh, solver_.backend(), solver_.device_choice().sharers,
                            ranks);
  });
  together(ranks, [&] { adjoint_->keep_forward_field(solver_.backend(), solver_.field(), choice); });
  if (noise_) noise_->add_kernel_to(*adjoint_);
}

void EventRun::step_to_end(const Observer& observer) {
  observer(*simulation_);
  while (!simulation_->is_done()) {
    adjoint_ ? adjoint_->advance_forward(1) : simulation_->advance(1);
    if (noise_) noise_->observe();
    observer(*simulation_);
  }
}

}  // namespace lehmann
