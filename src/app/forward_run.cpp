#include "app/forward_run.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "app/failures.hpp"
#include "app/input.hpp"
#include "app/reports.hpp"
#include "base/progress.hpp"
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
    if (source_ == MeshSource::file && ranks_.is_root()) check_mesh_file(*run_);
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

void ForwardRun::set_up_solver() {
  const Discretization problem{run_->model.earth, part_->mesh, part_->model, run_->physics};
  for (MovieScript& script : movie_scripts(*run_, problem.mesh, problem.model)) {
    movies_.emplace_back(std::move(script), *run_, problem, *backend_, ranks_);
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

void ForwardRun::complete() {
  if (ranks_.is_root()) start_logs();
  mesh_output_ = start_mesh_output();
  for (const Movie& movie : movies_) movie.start();
  ranks_.barrier();
  step_to_end();
  write_seismograms();
  for (Movie& movie : movies_) movie.finish();
  if (mesh_output_.valid()) mesh_output_.get();
  record_.peak_host_bytes = ranks_.sum(peak_host_bytes());
  record_.peak_device_bytes = ranks_.sum(static_cast<double>(backend_->peak_bytes()));
  if (ranks_.is_root()) finish_logs();
}

std::future<void> ForwardRun::start_mesh_output() const {
  if (source_ != MeshSource::built || !run_->parameters.flag("SAVE_MESH_FILES")) return {};
  write_mesh_picture(*run_, part_->mesh, part_->model, ranks_);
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
    simulation_->advance(1);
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
  std::vector<int> stations;
  for (const PlacedSite& site : simulation_->receivers().own) stations.push_back(site.index);
  const SeismogramWriter writer(*run_, ranks_, stations);
  writer.write([&](int receiver) { return simulation_->seismogram(receiver); });
  if (ranks_.is_root()) write_side_files(*run_, writer.kept_stations());
}

void ForwardRun::finish_logs() {
  record_.total_seconds = watch_.seconds();
  write_run_record(*run_, record_);
  log_->finish(record_.total_seconds);
  fmt::print("Done     in {}, of which the loop took {}; the output is in {}\n", duration_text(record_.total_seconds),
             duration_text(record_.loop_seconds), run_->output_folder().lexically_normal().string());
}

}  // namespace lehmann
