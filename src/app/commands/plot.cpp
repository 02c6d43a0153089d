/// `lehmann plot`, which is python/lehmann/plot. That has its own help.
#include <cstdlib>
#include <filesystem>

#include "app/command.hpp"
#include "app/python_program.hpp"

namespace lehmann {
namespace {

void plot_command(const Arguments& arguments) {
  // It comes back to this program for what needs the mesh or the input files.
  setenv("LEHMANN_PROGRAM", std::filesystem::read_symlink("/proc/self/exe").c_str(), 1);
  arguments.in_step([&] {
    if (arguments.ranks.size() == 1) become_python_module("lehmann.plot", arguments.list("..."));
    throw InputError({"lehmann plot"}, "was started on several ranks", "one, without mpirun");
  });
}

const Registration plot_registration(Section::tools, {{.name = "plot",
                                                       .help = "Draw seismograms, maps, models, kernels and movies",
                                                       .run = plot_command,
                                                       .parses_own = true}});

}  // namespace
}  // namespace lehmann
