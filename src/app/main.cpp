/// The command line. Nothing else knows its parser.
#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "app/failures.hpp"
#include "app/field_commands.hpp"
#include "app/forward_run.hpp"
#include "app/reports.hpp"
#include "formats/example.hpp"

namespace lehmann {
namespace {

constexpr const char* field_help = "Sum, smooth, update, interpolate and export models and kernels";

CLI::App* add_run_command(CLI::App& app, const std::string& name, const std::string& help, Request& request) {
  CLI::App* command = app.add_subcommand(name, help);
  command->add_option("DIR", request.directory, "The run directory, which holds DATA/Par_file (default: this one)");
  command->add_option("--backend", request.backend, "Where to compute, whatever the Par_file's GPU_MODE says")
      ->check(CLI::IsMember({"auto", "cpu", "cuda", "opencl"}));
  command->add_option("--set", request.overrides, "Override a key of the Par_file; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  return command;
}

/// Parsing it fills `request`, and sets `chosen`.
void add_field_command(CLI::App& app, const FieldCommand& command, FieldRequest& request, const FieldCommand*& chosen) {
  for (const FieldParameter& parameter : command.parameters) {
    const auto keep = [&](const std::vector<std::string>& words) { request.words[parameter.name] = words; };
    CLI::Option* option = app.add_option_function<std::vector<std::string>>(parameter.name, keep, parameter.help);
    option->required(!parameter.fallback)->default_str(parameter.fallback.value_or(""));
    if (!parameter.repeats) option->expected(1)->allow_extra_args(false);
  }
  app.callback([&] { chosen = &command; });
}

/// As the parser takes them. One of SPECFEM3D_GLOBE's names for the program stands for a command.
std::vector<std::string> arguments_backwards(int argc, char** argv) {
  std::vector<std::string> arguments(std::make_reverse_iterator(argv + argc), std::make_reverse_iterator(argv + 1));
  const std::filesystem::path program = std::filesystem::path(argv[0]).filename();
  if (program == "xmeshfem3D") arguments.emplace_back("mesh");
  if (program == "xspecfem3D") arguments.emplace_back("solve");
  return arguments;
}

void parse_or_leave(CLI::App& app, int argc, char** argv, const Communicator& ranks) {
  try {
    app.parse(arguments_backwards(argc, argv));
  } catch (const CLI::ParseError& error) {
    if (ranks.is_root()) app.exit(error);
    leave(error.get_exit_code() == 0 ? EXIT_SUCCESS : exit_bad_input);
  }
}

/// Returns only if the command line is neither `lehmann field` nor one of SPECFEM3D_GLOBE's programs for its jobs.
void run_any_field_command(int argc, char** argv, const Communicator& ranks) {
  FieldRequest request{std::filesystem::path(argv[0]).filename(), ranks};
  const FieldCommand* chosen = nullptr;
  CLI::App app("", request.program);
  if (const FieldCommand* program = find_command(peer_field_programs(), request.program)) {
    add_field_command(*app.description(program->help), *program, request, chosen);
  } else if (argc > 1 && std::string_view(argv[1]) == "field") {
    CLI::App* field = app.add_subcommand("field", field_help)->require_subcommand(1);
    for (const FieldCommand& command : field_commands()) {
      add_field_command(*field->add_subcommand(command.name, command.help), command, request, chosen);
    }
  } else {
    return;
  }
  parse_or_leave(app, argc, argv, ranks);
  run_to_exit(ranks, std::nullopt, [&] { chosen->run_with_defaults(request); });
}

/// The command's name.
std::string parse_command_line(int argc, char** argv, const Communicator& ranks, Request& request) {
  CLI::App app("Seismic waves in the whole Earth, from SPECFEM3D_GLOBE's run directories.", "lehmann");
  app.set_version_flag("--version", "lehmann " LEHMANN_VERSION);
  app.require_subcommand(0, 1);
  app.footer("Exit status: 0 done, 2 bad input, 1 any other failure.");
  app.add_subcommand("init", "Write a short, commented run directory that works")
      ->add_option("DIR", request.directory, "Where to write it")
      ->required();
  add_run_command(app, "check", "List every input error; print the valid periods, memory and expected time", request);
  add_run_command(app, "run", "Build the mesh and simulate", request);
  add_run_command(app, "mesh", "Build the mesh and write it to LOCAL_PATH, as xmeshfem3D does", request);
  add_run_command(app, "solve", "Simulate on that mesh, as xspecfem3D does", request);
  add_run_command(app, "gradient", "Simulate, measure the misfit against observed seismograms, and write its kernels",
                  request)
      ->add_flag_callback(
          "--misfit-only", [&] { request.overrides.emplace_back("MISFIT_ONLY=.true."); }, "Stop at the misfit");
  app.add_subcommand("field", field_help);
  app.add_subcommand("devices", "List the devices that can compute");
  parse_or_leave(app, argc, argv, ranks);
  if (!app.get_subcommands().empty()) return app.get_subcommands().front()->get_name();
  if (ranks.is_root()) fmt::print(stderr, "{}", app.help());
  leave(exit_bad_input);
}

/// The commands that need only one rank.
void run_small_command(const std::string& command, const Request& request, const Communicator& ranks) {
  if (command == "check") return check_run(request, ranks);
  if (command == "devices") return list_devices();
  write_example_run_directory(request.directory);
  fmt::print("Wrote {}. Edit its files, or go on with `lehmann run`.\n", (request.directory / "DATA").string());
}

}  // namespace
}  // namespace lehmann

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only a bug in the options above can throw
  using namespace lehmann;
  const Communicator ranks = Communicator::world();
  run_any_field_command(argc, argv, ranks);
  Request request;
  const std::string command = parse_command_line(argc, argv, ranks, request);
  if (command == "mesh") run_to_exit(ranks, request.directory, [&] { make_mesh(request, ranks); });
  if (command == "gradient") request.overrides.emplace_back("SIMULATION_TYPE=4");
  if (command == "run" || command == "solve" || command == "gradient") {
    run_to_exit(ranks, request.directory, [&] {
      ForwardRun run(request, command == "solve" ? MeshSource::file : MeshSource::built, ranks);
      run.complete();
      leave(EXIT_SUCCESS);
    });
  }
  run_to_exit(ranks, std::nullopt, [&] {
    together(ranks, [&] {
      if (ranks.is_root()) run_small_command(command, request, ranks);
    });
  });
}
