#include "formats/logs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <system_error>
#include <utility>

#include "io/output_file.hpp"
#include "io/text.hpp"

namespace lehmann {
namespace {

std::string list_directed(std::string_view lines) {
  std::string text;
  for (const Line& line : split_lines(lines)) text += line.text.empty() ? "\n" : fmt::format(" {}\n", line.text);
  return text;
}

std::string filled_paragraph(const std::vector<std::string>& words) {
  constexpr std::size_t width = 100;
  std::string text, line;
  for (const std::string& word : words) {
    if (line.size() + word.size() > width) text += std::exchange(line, {}) + '\n';
    line += "  " + word;
  }
  return text + line;
}

}  // namespace

RunLog::RunLog(const RunDirectory& run, std::string_view file, int ranks)
    : run_(run), path_(run.output_folder() / file) {
  create_directories(run.output_folder());
  write_file(path_,
             list_directed(fmt::format("Lehmann {} on {} rank{}\n\n", LEHMANN_VERSION, ranks, ranks == 1 ? "" : "s")));
  for (const std::string& line : run.warnings) note(line);
  for (const std::string& line : run.notes) note(line);
  if (const std::vector<std::string> keys = run.parameters.keys_without_effect(); !keys.empty()) {
    note("These keys have no effect on this run:\n" + filled_paragraph(keys));
  }
  note("\n");
}

void RunLog::note(std::string_view lines) const {
  std::ofstream file(path_, std::ios::app);
  if (!(file << list_directed(lines) << std::flush)) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
  }
}

MesherLog::MesherLog(const RunDirectory& run, int ranks) : RunLog(run, "output_mesher.txt", ranks) {
  note(fmt::format("model: {}\nnumber of chunks: {}\nNEX_XI = {}\nNEX_ETA = {}\n", run.parameters.text("MODEL"),
                   run.mesh.chunks, run.mesh.nex_xi, run.mesh.nex_eta));
  note(fmt::format("Minimum period = {:.6g} (s)\nthe time step of the solver will be DT = {:.12g} (s)\n\n",
                   run.physics.shortest_period, run.peer_grid.interval));
  note("creating mesh 1 out of 1");  // workflows measure the mesher's progress by such lines
}

void MesherLog::finish(std::int64_t elements, double seconds) const {
  note(fmt::format(
      "total number of elements in all slices: {}\n\nElapsed time for mesh generation in seconds = {:.3f}\n\n"
      "End of mesh generation\n",
      elements, seconds));
}

SolverLog::SolverLog(const RunDirectory& run, int ranks) : RunLog(run, "output_solver.txt", ranks) {
  for (const auto& entry : std::filesystem::directory_iterator(run.output_folder())) {
    const std::string name = entry.path().filename();
    if (name.starts_with("error_message") && name.ends_with(".txt")) remove(entry.path());  // an earlier run's
  }
  const TimeGrid& grid = run.peer_grid;
  note(
      fmt::format("number of sources: {}\nnumber of stations listed: {}\n\n", run.sources.size(), run.stations.size()));
  note(
      fmt::format("time step: {:.12g} s\nnumber of time steps: {}\ntotal simulated time: {:.6g} minutes\n"
                  "start time          : {:.12g} seconds\n\n",
                  grid.interval, grid.samples, grid.end() / 60, grid.start));
}

void SolverLog::start_loop(const Setup& setup) const {
  note(
      fmt::format("maximum error in location of the sources: {:.6g} km\n"
                  "maximum error in location of all the receivers: {:.6g} km\n\n",
                  setup.source_error, setup.receiver_error));
  note(
      fmt::format("This log counts the steps above. The solver covers them in {} steps of {:.6g} s.\n\n"
                  "Starting time iteration loop...\n\n",
                  setup.steps, setup.time_step));
  write_file(run().output_folder() / "starttimeloop.txt", list_directed("Starting time iteration loop..."));
}

int report_step(const RunDirectory& run, double time) {
  constexpr int first_report = 5;
  const TimeGrid& grid = run.peer_grid;
  const double reached = std::floor((time - grid.start) / grid.interval + 1e-6) + 1;
  if (reached >= grid.samples) return grid.samples;
  const int step = static_cast<int>(std::max(reached, 0.0));
  return std::max(step - step % run.parameters.integer("NTSTEP_BETWEEN_OUTPUT_INFO"),
                  step >= first_report ? first_report : 0);
}

void SolverLog::report(double time, double displacement, double seconds) {
  if (!is_due(time)) return;
  reported_step_ = report_step(run(), time);
  write_report("forward",
               fmt::format("Time: {:.6g} minutes\n"
                           "Max norm displacement vector U in solid in all slices for forward prop. (m) = {:.7E}\n",
                           run().peer_grid.time(reported_step_ - 1) / 60, displacement),
               seconds);
}

void SolverLog::start_adjoint_loop(std::int64_t steps) {
  reported_step_ = 0;
  note(
      fmt::format("The adjoint field takes {} steps, with those that rebuild the forward field.\n\n"
                  "Starting the adjoint loop...\n\n",
                  steps));
}

void SolverLog::report_adjoint(double done, double seconds) {
  const double time = std::lerp(run().peer_grid.start, run().peer_grid.end(), done);
  if (!is_due(time)) return;
  reported_step_ = report_step(run(), time);
  write_report("backward_and_adjoint", "", seconds);
}

void SolverLog::write_report(std::string_view loop, const std::string& state, double seconds) const {
  const int step = reported_step_, steps = run().peer_grid.samples;
  const std::string block =
      fmt::format(R"(Time step # {0}
{1}Elapsed time in seconds = {2:.3f}
Mean elapsed time per time step in seconds = {3:.7E}
Time steps done = {0} out of {4}
Estimated remaining time in seconds = {5:.3f}
We have done {6:.2f} % of that

)",
                  step, state, seconds, seconds / step, steps, seconds / step * (steps - step), 100.0 * step / steps);
  note(block);
  write_file(run().output_folder() / fmt::format("timestamp_{}{:06}", loop, step), list_directed(block));
}

void SolverLog::finish(double seconds) const {
  note(fmt::format("Total elapsed time in seconds = {:.3f}\n\nEnd of the simulation\n", seconds));
}

void write_error_message(const std::filesystem::path& run_directory, int rank, std::string_view message) noexcept {
  try {
    write_file(run_directory / "OUTPUT_FILES" / fmt::format("error_message{:06}.txt", rank),
               list_directed(fmt::format("{}\nError detected on rank {}", message, rank)));
  } catch (const std::exception&) {
    return;  // the disk may well be the failure, which the caller reports on the terminal too
  }
}

}  // namespace lehmann
