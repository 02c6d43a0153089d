/// `lehmann fdtd`: viscoelastic finite differences, from one HDF5 file to another.
#include <fmt/format.h>

#include "app/command.hpp"
#include "app/fdtd_run.hpp"
#include "base/progress.hpp"
#include "formats/fdtd_results.hpp"

namespace lehmann {
namespace {

NamedArguments read_case_file(const std::filesystem::path& path, const std::filesystem::path& output) {
  std::error_code no_such_file;
  if (std::filesystem::equivalent(path, output, no_such_file)) {
    throw InputError({path.string()}, "is both the case and the output", "another name for the output");
  }
  const hdf5::Group root = hdf5::open_file(path);
  if (!root.contains("arguments")) throw InputError({path.string()}, "has no group `arguments`");
  return read_named_arguments(root.group("arguments"), {path.string()});
}

template <class Real>
void solve_into(FdtdResultFile& file, const FdtdRun& run, bool with_last_fields) {
  const bool reports = run.plan().ranks.is_root() && !run.is_silent();
  if (reports) fmt::print("{}", run.opening_report());
  std::fflush(stdout);
  fdtd::Simulation<Real> simulation(run.device(), run.plan());
  std::optional<Progress> progress;
  if (reports) progress.emplace("Solving ", run.plan().problem.steps);
  const double seconds = simulation.run([&](int done) {
    if (progress) progress->update(done);
  });
  progress.reset();
  if (reports) fmt::print("{}", run.closing_report(seconds));
  file.write(run.plan(), simulation, {device_line(run.device().info()), run.memory_bytes(), seconds}, with_last_fields);
}

void fdtd_command(const Arguments& command) {
  const InStep in_step = [&](const std::function<void()>& stage) { command.in_step(stage); };
  NamedArguments arguments = command.checked([&] { return read_case_file(command.text("CASE"), command.text("OUT")); });
  if (arguments.flag("CheckOnlyParams", false)) {
    const FdtdMaterials checked = read_fdtd_materials(arguments, command.ranks, in_step);
    if (!command.ranks.is_root()) return;
    return fmt::print(
        "The Poisson ratios are {}valid, and the longest step is {} s. CheckOnlyParams asks for no run.\n",
        checked.has_valid_poisson_ratios ? "" : "not all ", checked.step_limit);
  }
  std::optional<FdtdResultFile> file;
  in_step([&] { file.emplace(command.text("OUT"), command.ranks); });
  const FdtdRun run(arguments, command.text_or("--backend", ""), command.ranks, in_step);
  for (const std::string& warning : arguments.diagnostics.warnings()) {
    if (command.ranks.is_root()) fmt::print(stderr, "{}\n", warning);
  }
  (run.is_single() ? solve_into<float> : solve_into<double>)(*file, run, command.flag("--final"));
}

const Registration fdtd_registration(Section::other_solvers,
                                     {{"fdtd",
                                       "Propagate viscoelastic waves through a box of voxels",
                                       {{"CASE", "An HDF5 file whose group `arguments` holds those of BabelViscoFDTD"},
                                        {"OUT", "The HDF5 file to write: sensors, maps and snapshots"},
                                        backend_parameter("Overrides the device that the case names", ""),
                                        flag_parameter("--final", "Also write all fields after the last step")},
                                       fdtd_command}});

}  // namespace
}  // namespace lehmann
