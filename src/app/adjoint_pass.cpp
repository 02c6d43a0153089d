#include "app/adjoint_pass.hpp"

#include <fmt/format.h>

#include "app/device_choice.hpp"
#include "base/parallel.hpp"
#include "base/progress.hpp"
#include "formats/adjoint_keys.hpp"
#include "formats/kernel_output.hpp"
#include "formats/regular_kernels.hpp"
#include "formats/steady_state_keys.hpp"

namespace lehmann {
namespace {

/// Only the root rank gets the others'.
void gather_windows(std::vector<MeasuredWindow>& windows, const Communicator& ranks) {
  if (!ranks.is_root()) return ranks.send(0, std::as_bytes(std::span(windows)));
  for (int rank = 1; rank < ranks.size(); ++rank) {
    const std::vector<std::byte> message = ranks.receive(rank);
    const auto* first = reinterpret_cast<const MeasuredWindow*>(message.data());
    windows.insert(windows.end(), first, first + message.size() / sizeof(MeasuredWindow));
  }
}

}  // namespace

std::vector<int> own_stations(const Simulation& simulation) {
  std::vector<int> stations;
  for (const PlacedSite& site : simulation.receivers().own) stations.push_back(site.index);
  return stations;
}

AdjointPass::AdjointPass(const RunDirectory& run, AdjointInput input, const Discretization& problem,
                         Simulation& forward, const Communicator& ranks)
    : run_(run), input_(std::move(input)), problem_(problem), forward_(forward), ranks_(ranks) {
  Diagnostics already_reported;
  if (!ranks_.is_root() && !input_.is_whole)
    input_ = read_adjoint_input(run_, own_stations(forward_), already_reported);
}

void AdjointPass::keep_forward_field(Backend& backend, Wavefield& field, const KernelChoice& choice) {
  choice_ = choice;
  choice_.steady_state = steady_state_of(run_);
  kernels_ = std::make_unique<KernelRun>(backend, field, forward_, problem_, ranks_, choice_);
}

void AdjointPass::add_kernel(KernelRun::AdjointObserver observer, std::function<KernelFile()> file) {
  kernels_->observe_adjoint(std::move(observer));
  added_file_ = std::move(file);
}

void AdjointPass::advance_forward(int steps) { kernels_ ? kernels_->advance_forward(steps) : forward_.advance(steps); }

void AdjointPass::complete(SolverLog* log, RunRecord& record, Checkpoints& checkpoints) {
  if (simulation_type(run_.parameters) == SimulationType::gradient) {
    std::vector<MeasuredWindow> windows = measure();
    record.misfit = ranks_.is_root() ? write_misfit_table(run_, std::move(windows)) : 0;
    if (log != nullptr) {
      log->note(fmt::format("total misfit = {:.9e}\n\n", *record.misfit));
      fmt::print("Misfit   {:.9e}; the windows are in {}\n", *record.misfit,
                 misfit_table_path(run_).lexically_normal().string());
    }
  }
  if (!kernels_) return;
  const Sensitivity sensitivity = run_adjoint(log, record.kernels.emplace(), checkpoints);
  kernels_.reset();  // its frames make room for the output
  std::vector<KernelFile> files = kernel_files(run_, problem_.mesh, problem_.model, sensitivity);
  if (added_file_) files.push_back(added_file_());
  write_kernels(run_, problem_.mesh, problem_.model, files, ranks_);
  if (!input_.grid.empty()) write_regular_kernels(run_, problem_, input_.grid, files, ranks_);
  ranks_.barrier();
  if (log != nullptr) fmt::print("Kernels  are in {}\n", kernel_folder(run_).string());
}

std::vector<MeasuredWindow> AdjointPass::measure() {
  const MisfitRule rule = misfit_rule(run_);
  const std::vector<int> stations = own_stations(forward_);
  std::vector<StationMisfit> misfits(stations.size());
  const auto measure = [&](std::size_t i) {
    const std::vector<Observation>& observed = input_.observations[stations[i]].traces;
    if (!observed.empty())
      misfits[i] = measure_misfit(rule, run_.output_grid, forward_.seismogram(i).displacement, observed);
  };
  parallel_for(stations.size(), measure, 1);

  std::vector<MeasuredWindow> windows;
  for (std::size_t i = 0; i < stations.size(); ++i) {
    const auto& [traces, components] = input_.observations[stations[i]];
    if (traces.empty()) continue;
    auto measurement = misfits[i].measurements.begin();
    for (std::size_t t = 0; t < traces.size(); ++t) {
      for (const Window& window : traces[t].windows)
        windows.push_back({stations[i], components[t], window, *measurement++});
    }
    input_.sources.push_back({run_.receivers[stations[i]], run_.output_grid, std::move(misfits[i].force)});
  }
  input_.observations.clear();
  gather_windows(windows, ranks_);
  return windows;
}

Sensitivity AdjointPass::run_adjoint(SolverLog* log, KernelRecord& record, Checkpoints& checkpoints) {
  record.steps = kernels_->adjoint_steps();
  record.device_budget = ranks_.sum(static_cast<double>(choice_.device_budget));
  record.host_budget = ranks_.sum(static_cast<double>(choice_.host_budget));
  std::optional<Progress> progress;
  if (log != nullptr) {
    log->note(fmt::format("memory allowed for the forward field: {} of frames, {} of checkpoints",
                          bytes_text(record.device_budget), bytes_text(record.host_budget)));
    log->start_adjoint_loop(record.steps);
    progress.emplace("Adjoint ", record.steps);
  }
  const Stopwatch loop;
  const auto report = [&](int done) {
    if (log == nullptr) return;
    log->report_adjoint(static_cast<double>(done) / record.steps, loop.seconds());
    progress->update(done);
  };
  Sensitivity found = kernels_->run_adjoint(input_.sources, report, checkpoints);
  report(record.steps);
  record.seconds = loop.seconds();
  return found;
}

}  // namespace lehmann
