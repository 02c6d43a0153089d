#include "app/forward_run.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "app/failures.hpp"
#include "app/input.hpp"
#include "app/kernel_budget.hpp"
#include "app/reports.hpp"
#include "base/progress.hpp"
#include "formats/adjoint_keys.hpp"
#include "formats/forward_state.hpp"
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

}  // namespace

ForwardRun::ForwardRun(const Request& request, MeshSource source, const Communicator& ranks)
    : source_(source), ranks_(ranks) {
  together(ranks_, [&] {
    read(request);
    if (ranks_.is_root()) read_on_root();
    // A run that would fit even on the CPU need not wait for its device to know that it can build its mesh.
    if (device_->is_ready() || find_shortage(*run_, needs_, {}, ranks_)) {
      require_room(*run_, needs_, device_->choice(), ranks_);
    }
  });
  if (ranks_.is_root()) introduce(*run_);
  together(ranks_, [&] {
    part_ = std::make_unique<MeshPart>(*run_, source_, ranks_);
    record_.mesh_seconds = watch_.seconds();
    require_room(*run_, needs_, device_->choice(), ranks_);
    backend_ = device_->backend();
  });
  together(ranks_, [&] { set_up_solver(); });
  if (simulation_type(run_->parameters) == SimulationType::source_derivatives) {
    together(ranks_, [&] { set_up_source_pass(); });
  } else if (simulation_type(run_->parameters) != SimulationType::forward) {
    set_up_adjoint();
  }
}

void ForwardRun::read(const Request& request) {
  device_ = std::make_unique<PendingDevice>(request, ranks_);
  try {
    run_ = std::make_unique<RunDirectory>(read_input(request));
  } catch (const InputError& faults) {
    try {
      static_cast<void>(device_->choice());
    } catch (const InputError& miss) {
      throw InputError(fmt::format("{}\n{}", faults.what(), miss.what()));
    }
    throw;
  }
  needs_ = estimate_needs(*run_);
}

void ForwardRun::read_on_root() {
  Diagnostics diagnostics;
  if (source_ == MeshSource::file) collect_errors(diagnostics, [&] { check_mesh_file(*run_); });
  collect_errors(diagnostics, [&] { adjoint_input_ = read_whole_adjoint_input(*run_); });
  diagnostics.throw_errors();
}

void ForwardRun::set_up_solver() {
  const Discretization problem = discretization();
  if (simulation_type(run_->parameters) != SimulationType::source_derivatives) {
    for (MovieScript& script : movie_scripts(*run_, problem.mesh, problem.model)) {
      movies_.emplace_back(std::move(script), *run_, problem, *backend_, ranks_);
    }
  }
  field_ = std::make_unique<Wavefield>(*backend_, problem, ranks_);
  record_.time_step = choose_time_step(*field_, problem);
  const Recording recording{run_->receivers, run_->output_grid, run_->parameters.flag("SAVE_SEISMOGRAMS_STRAIN")};
  simulation_ =
      std::make_unique<Simulation>(*backend_, *field_, problem, ranks_, record_.time_step, run_->sources, recording);
  record_.device = backend_->info();
  record_.ranks = ranks_.size();
  record_.elements = needs_.elements;
  record_.element_points = needs_.element_points;
  record_.steps = simulation_->steps();
}

void ForwardRun::set_up_adjoint() {
  together(ranks_, [&] {
    adjoint_ = std::make_unique<AdjointPass>(*run_, std::move(adjoint_input_), discretization(), *simulation_, ranks_);
  });
  if (!makes_kernels(run_->parameters)) return;
  KernelChoice choice;
  together(ranks_, [&] {
    choice = budget_kernels(run_->parameters, part_->mesh, *backend_, device_->choice().sharers, ranks_);
  });
  together(ranks_, [&] { adjoint_->keep_forward_field(*backend_, *field_, choice); });
}

void ForwardRun::set_up_source_pass() {
  source_pass_ = std::make_unique<SourcePass>(*run_, std::move(adjoint_input_), discretization(), *backend_, *field_,
                                              *simulation_, ranks_);
  record_.steps = source_pass_->steps();
}

void ForwardRun::complete() {
  if (ranks_.is_root()) start_logs();
  mesh_output_ = start_mesh_output();
  for (const Movie& movie : movies_) movie.start();
  ranks_.barrier();
  if (source_pass_) {
    record_.loop_seconds = source_pass_->complete(log_.get());
  } else {
    run_forward();
  }
  if (mesh_output_.valid()) mesh_output_.get();
  record_.peak_host_bytes = ranks_.sum(peak_host_bytes());
  record_.peak_device_bytes = ranks_.sum(static_cast<double>(backend_->peak_bytes()));
  if (ranks_.is_root()) finish_logs();
}

void ForwardRun::run_forward() {
  step_to_end();
  const bool is_repeat = simulation_type(run_->parameters) == SimulationType::kernels;
  if (!is_repeat || run_->parameters.flag("SAVE_SEISMOGRAMS_IN_ADJOINT_RUN")) write_seismograms();
  if (!is_repeat && run_->parameters.flag("SAVE_FORWARD") && ranks_.is_root()) write_forward_state(*run_);
  for (Movie& movie : movies_) movie.finish();
  if (adjoint_) adjoint_->complete(log_.get(), record_);
}

std::future<void> ForwardRun::start_mesh_output() const {
  const bool is_asked_for = source_ == MeshSource::built && run_->parameters.flag("SAVE_MESH_FILES");
  if (is_asked_for) write_mesh_picture(*run_, part_->mesh, part_->model, ranks_);
  if (!is_asked_for && !makes_kernels(run_->parameters)) return {};  // kernels always come with their points
  // A GPU leaves the cores free for the slices, but for the one that feeds it. On the CPU they wait their turn.
  const bool beside = backend_->info().is_gpu;
  const int threads = std::max(1, omp_get_max_threads() - (beside ? 1 : 0));
  return std::async(beside ? std::launch::async : std::launch::deferred, [this, threads] {
    omp_set_num_threads(threads);
    write_slices(*run_, part_->mesh, part_->model, ranks_);
  });
}

void ForwardRun::start_logs() {
  if (source_ == MeshSource::built) {
    MesherLog(*run_, ranks_.size()).finish(record_.elements, record_.mesh_seconds);
    write_addressing(*run_);
  }
  remove(run_record_path(*run_));
  if (simulation_type(run_->parameters) == SimulationType::gradient) remove(misfit_table_path(*run_));
  log_ = std::make_unique<SolverLog>(*run_, ranks_.size());
  log_->note("device: " + device_line(record_.device));
  log_->start_loop(
      {record_.time_step, record_.steps, largest_miss(simulation_->sources()), largest_miss(simulation_->receivers())});

  fmt::print("Mesh     {} elements; {} steps of {:.4g} s\n", record_.elements, record_.steps, record_.time_step);
  fmt::print("Device   {}{}\n", device_line(record_.device),
             ranks_.size() > 1 ? fmt::format(", for the first of {} ranks", ranks_.size()) : "");
  if (!device_->choice().hint.empty()) fmt::print("{}\n", device_->choice().hint);
  std::fflush(stdout);
}

void ForwardRun::step_to_end() {
  const Stopwatch loop;
  std::optional<Progress> progress;
  if (ranks_.is_root()) progress.emplace("Solving ", simulation_->steps());
  const auto film = [&] {
    for (Movie& movie : movies_) movie.observe(*simulation_, *field_);
  };
  film();
  for (int reported = 0; !simulation_->is_done();) {
    adjoint_ ? adjoint_->advance_forward(1) : simulation_->advance(1);
    film();
    // Only a frame or a report waits for the device.
    if (const int due = report_step(*run_, simulation_->time()); due > reported || simulation_->is_done()) {
      reported = due;
      const double displacement = simulation_->check_stability();
      if (log_) log_->report(simulation_->time(), displacement, loop.seconds());
    }
    if (progress) progress->update(simulation_->steps_done());
  }
  record_.loop_seconds = loop.seconds();
}

void ForwardRun::write_seismograms() const {
  const SeismogramWriter writer(*run_, ranks_, own_stations(*simulation_));
  writer.write([&](int receiver) { return simulation_->seismogram(receiver); });
  if (ranks_.is_root()) write_side_files(*run_, writer.kept_stations());
}

void ForwardRun::finish_logs() {
  record_.total_seconds = watch_.seconds();
  write_run_record(*run_, record_);
  log_->finish(record_.total_seconds);
  const double loops = record_.loop_seconds + record_.kernels.value_or(KernelRecord()).seconds;
  fmt::print("Done     in {}, of which the loop{} took {}; the output is in {}\n", duration_text(record_.total_seconds),
             record_.kernels ? "s" : "", duration_text(loops), run_->output_folder().lexically_normal().string());
}

}  // namespace lehmann
