#include "app/forward_run.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "app/failures.hpp"
#include "app/field_request.hpp"
#include "app/reports.hpp"
#include "app/signals.hpp"
#include "base/progress.hpp"
#include "formats/adjoint_keys.hpp"
#include "formats/event_list.hpp"
#include "formats/forward_state.hpp"
#include "formats/kernel_output.hpp"
#include "formats/mesh_file.hpp"
#include "formats/mesh_output.hpp"
#include "formats/seismograms.hpp"
#include "formats/side_files.hpp"

namespace lehmann {
namespace {

/// Among the sites that are in the mesh [km].
double largest_miss(const Placement& placement) {
  double largest = 0;
  for (const double miss : placement.misses) {
    if (std::isfinite(miss)) largest = std::max(largest, miss);
  }
  return largest;
}

/// The root rank gets the `adjoint_input`.
std::unique_ptr<Solver> build_solver(const Request& request, MeshSource source, const Communicator& ranks,
                                     AdjointInput& adjoint_input) {
  AcceptedInput input(request, ranks, [&](RunDirectory& run) {
    Diagnostics diagnostics;
    if (source == MeshSource::file) collect_errors(diagnostics, [&] { check_mesh_file(run); });
    collect_errors(diagnostics, [&] { adjoint_input = read_whole_adjoint_input(run); });
    diagnostics.throw_errors();
  });
  if (ranks.is_root()) introduce(*input.run);
  return std::make_unique<Solver>(std::move(input), source, ranks);
}

}  // namespace

ForwardRun::ForwardRun(const Request& request, MeshSource source, const Communicator& ranks)
    : own_solver_(build_solver(request, source, ranks, adjoint_input_)),
      solver_(*own_solver_),
      run_(solver_.run()),
      source_(source) {
  set_up();
}

ForwardRun::ForwardRun(Solver& solver, const RunDirectory& run, AdjointInput input, MeshSource source)
    : adjoint_input_(std::move(input)), solver_(solver), run_(run), source_(source), start_seconds_(solver.seconds()) {
  set_up();
}

void ForwardRun::set_up() {
  const Discretization problem = solver_.problem();
  const SimulationType type = simulation_type(run_.parameters);
  together(ranks_, [&] { check_folders(); });
  checkpoints_ = std::make_unique<RunCheckpoints>(run_, adjoint_recipe(adjoint_input_), problem.mesh, ranks_);
  // A checkpoint of the adjoint field comes after the last frame.
  const bool has_filmed = makes_kernels(run_.parameters) && checkpoints_->is_resuming();
  together(ranks_, [&] {
    if (type == SimulationType::source_derivatives || has_filmed) return;
    for (MovieScript& script : movie_scripts(run_, problem.mesh, problem.model)) {
      movies_.emplace_back(std::move(script), run_, problem, solver_.backend(), ranks_);
    }
  });
  event_ = std::make_unique<EventRun>(solver_, run_, checkpoints_->time_step());
  record_.time_step = solver_.field().time_step();
  record_.steps = event_->simulation().steps();
  if (type == SimulationType::source_derivatives) {
    together(ranks_, [&] {
      source_pass_ = std::make_unique<SourcePass>(run_, std::move(adjoint_input_), problem, solver_.backend(),
                                                  solver_.field(), event_->simulation(), ranks_);
    });
    record_.steps = source_pass_->steps();
  } else if (type != SimulationType::forward) {
    event_->prepare_adjoint(std::move(adjoint_input_));
  }
}

void ForwardRun::check_folders() const {
  if (!ranks_.is_root()) return;
  const Parameters& parameters = run_.parameters;
  check_output_folder(run_.output_folder().lexically_normal());
  if (makes_kernels(parameters) || parameters.flag("SAVE_MESH_FILES")) check_output_folder(mesh_folder(run_));
  if (makes_kernels(parameters) || parameters.flag("SAVE_FORWARD") || parameters.flag("MOVIE_VOLUME") || run_.noise ||
      parameters.integer("NUMBER_OF_RUNS") > 1 || parameters.number("WALL_TIME_LIMIT_IN_MINUTES") > 0) {
    check_output_folder(kernel_folder(run_));
  }
}

void ForwardRun::complete() {
  checkpoints_->skip_finished_part();
  ignore_file_size_signal();
  if (ranks_.is_root()) start_logs();
  mesh_output_ = start_mesh_output();
  for (const Movie& movie : movies_) movie.start();
  checkpoints_->start(record_.time_step, log_.get());
  ranks_.barrier();
  if (source_pass_) {
    record_.loop_seconds = source_pass_->complete(log_.get(), *checkpoints_);
  } else {
    run_forward();
  }
  if (mesh_output_.valid()) mesh_output_.get();
  (record_.kernels ? record_.kernels->seconds : record_.loop_seconds) += checkpoints_->earlier_seconds();
  record_.measure(solver_.backend(), solver_.field().halo(), ranks_);
  if (ranks_.is_root()) finish_logs();
  checkpoints_->finish();
}

void ForwardRun::run_forward() {
  step_to_end();
  const bool is_repeat = simulation_type(run_.parameters) == SimulationType::kernels;
  if (!is_repeat || run_.parameters.flag("SAVE_SEISMOGRAMS_IN_ADJOINT_RUN")) write_seismograms();
  if (const NoisePass* noise = event_->noise()) noise->write();
  if (!is_repeat && run_.parameters.flag("SAVE_FORWARD") && ranks_.is_root()) write_forward_state(run_);
  for (Movie& movie : movies_) movie.finish();
  if (AdjointPass* adjoint = event_->adjoint()) adjoint->complete(log_.get(), record_, *checkpoints_);
}

std::future<void> ForwardRun::start_mesh_output() const {
  const bool is_asked_for = source_ == MeshSource::built && run_.parameters.flag("SAVE_MESH_FILES");
  if (is_asked_for) write_mesh_picture(run_, solver_.problem().mesh, solver_.problem().model, ranks_);
  if (!is_asked_for && !makes_kernels(run_.parameters)) return {};  // kernels always come with their points
  // A GPU leaves the cores free for the slices, but for the one that feeds it. On the CPU they wait their turn.
  const bool beside = solver_.backend().info().is_gpu;
  const int threads = std::max(1, omp_get_max_threads() - (beside ? 1 : 0));
  return std::async(beside ? std::launch::async : std::launch::deferred, [this, threads] {
    omp_set_num_threads(threads);
    write_slices(run_, solver_.problem().mesh, solver_.problem().model, ranks_);
  });
}

void ForwardRun::start_logs() {
  if (source_ == MeshSource::built) {
    MesherLog(run_, ranks_.size()).finish(record_.elements, record_.mesh_seconds);
    write_addressing(run_);
  }
  remove(run_record_path(run_));
  remove_done_mark(run_.path);
  if (simulation_type(run_.parameters) == SimulationType::gradient) remove(misfit_table_path(run_));
  log_ = std::make_unique<SolverLog>(run_, ranks_.size());
  log_->note("device: " + device_line(record_.device));
  log_->start_loop({record_.time_step, record_.steps, largest_miss(event_->simulation().sources()),
                    largest_miss(event_->simulation().receivers())});

  fmt::print("Mesh     {} elements; {} steps of {:.4g} s\n", record_.elements, record_.steps, record_.time_step);
  fmt::print("Device   {}{}\n", device_line(record_.device),
             ranks_.size() > 1 ? fmt::format(", for the first of {} ranks", ranks_.size()) : "");
  if (!solver_.device_choice().hint.empty()) fmt::print("{}\n", solver_.device_choice().hint);
  std::fflush(stdout);
}

void ForwardRun::step_to_end() {
  const Stopwatch loop;
  std::optional<Progress> progress;
  if (ranks_.is_root()) progress.emplace("Solving ", record_.steps);
  // For kernels, this run has to be repeated in any case, and only the adjoint one has checkpoints.
  const bool is_repeated = makes_kernels(run_.parameters);
  const int resumed_after = !checkpoints_->is_resuming() ? -1
                            : is_repeated                ? KernelRun::steps_to_repeat(*checkpoints_)
                                                         : 0;
  const StateDescription state = [&](StateArchive& archive) { archive_forward(archive); };
  const double earlier_seconds = is_repeated ? 0 : checkpoints_->earlier_seconds();
  int reported = 0;
  event_->step_to_end([&](Simulation& simulation) {
    if (simulation.steps_done() == resumed_after) return checkpoints_->resume(state);
    for (Movie& movie : movies_) movie.observe(simulation, solver_.field());
    if (simulation.steps_done() == 0) return;
    // Only a frame, a report or a checkpoint waits for the device.
    if (const int due = report_step(run_, simulation.time()); due > reported || simulation.is_done()) {
      reported = due;
      const double displacement = simulation.check_stability();
      if (log_) log_->report(simulation.time(), displacement, earlier_seconds + loop.seconds());
    }
    if (progress) progress->update(simulation.steps_done());
    if (is_repeated) return checkpoints_->offer_to_stop(0, {});
    checkpoints_->offer(static_cast<double>(simulation.steps_done()) / simulation.steps(), state);
  });
  record_.loop_seconds = loop.seconds();
  if (!is_repeated) checkpoints_->secure(state);
}

void ForwardRun::archive_forward(StateArchive& archive) {
  event_->simulation().archive(archive);
  if (NoisePass* noise = event_->noise()) noise->archive(archive);
  for (Movie& movie : movies_) movie.archive(archive, event_->simulation(), record_.time_step);
}

void ForwardRun::write_seismograms() const {
  const SeismogramWriter writer(run_, ranks_, own_stations(event_->simulation()));
  writer.write([&](int receiver) { return event_->simulation().seismogram(receiver); });
  if (ranks_.is_root()) write_side_files(run_, writer.kept_stations());
}

void ForwardRun::finish_logs() {
  record_.total_seconds = solver_.seconds() - start_seconds_ + checkpoints_->earlier_seconds();
  write_run_record(run_, record_);
  log_->note(record_.memory_line());
  log_->finish(record_.total_seconds);
  const double loops = record_.loop_seconds + record_.kernels.value_or(KernelRecord()).seconds;
  fmt::print("Done     in {}, of which the loop{} took {}; the output is in {}\n", duration_text(record_.total_seconds),
             record_.kernels ? "s" : "", duration_text(loops), run_.output_folder().lexically_normal().string());
}

}  // namespace lehmann
