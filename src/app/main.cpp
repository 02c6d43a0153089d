/// The command line. Nothing else knows its parser, and it knows no command: the files of commands/ register those.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <deque>
#include <filesystem>

#include "app/command.hpp"
#include "app/failures.hpp"
#include "io/spelling.hpp"
#include "io/text.hpp"

namespace lehmann {
namespace {

using Words = std::deque<std::string>;

const Command whole_program{.help = "Seismic waves in the whole Earth, from SPECFEM3D_GLOBE's run directories."};

/// Of a group, by the last word of their names.
std::vector<std::pair<std::string, const Command*>> members_of(const Command& group) {
  const std::string prefix = group.name.empty() ? "" : group.name + ' ';
  std::vector<std::pair<std::string, const Command*>> members;
  for (const Command& command : commands()) {
    if (!command.name.starts_with(prefix) || command.name.find(' ', prefix.size()) != std::string::npos) continue;
    members.emplace_back(command.name.substr(prefix.size()), &command);
  }
  return members;
}

/// As the user types it.
std::string full_name(const Command& command) {
  if (command.section == Section::peer_programs) return command.name;
  return command.name.empty() ? "lehmann" : "lehmann " + command.name;
}

[[noreturn]] void refuse(const Command& command, const Communicator& ranks, const std::string& message,
                         const std::vector<std::string>& allowed) {
  const InputError error({full_name(command)}, message, fmt::format("{}", fmt::join(allowed, ", ")));
  if (ranks.is_root()) fmt::print(stderr, "{}\n", error.what());
  leave(exit_bad_input);
}

/// Takes the words that name it. It is a group if they end too soon.
const Command& take_command(Words& words, const Communicator& ranks) {
  const Command* command = &whole_program;
  while (!command->run && !words.empty() && !words.front().starts_with('-')) {
    const Command& group = *std::exchange(command, nullptr);
    std::vector<std::string> names;
    for (const auto& [name, member] : members_of(group)) {
      if (name == words.front()) command = member;
      if (member->section != Section::peer_programs) names.push_back(name);
    }
    if (command == nullptr) {
      refuse(group, ranks, in_quotes(words.front()) + " is not a command" + suggestion(words.front(), names), names);
    }
    words.pop_front();
  }
  return *command;
}

void list_members(CLI::App& app, const Command& group) {
  constexpr std::array titles{"Before a run", "Simulation", "Tools", "Other solvers", "SPECFEM3D_GLOBE's programs"};
  for (const auto& [name, member] : members_of(group)) {
    app.add_subcommand(name, member->help)
        ->group(group.name.empty() ? titles.at(static_cast<std::size_t>(member->section)) : "Commands");
  }
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.footer(
      fmt::format("`{} COMMAND --help` describes one.\n"
                  "Exit status: 0 done, 2 bad input, 1 any other failure.",
                  full_name(group)));
}

/// Parsing it fills `arguments`.
void add_parameter(CLI::App& app, const Parameter& parameter, Arguments& arguments) {
  const auto keep = [&](const std::vector<std::string>& words) { arguments.words[parameter.name] = words; };
  if (parameter.is_flag) {
    app.add_flag_callback(parameter.name, [keep] { keep({"true"}); }, parameter.help);
    return;
  }
  CLI::Option* option = app.add_option_function<std::vector<std::string>>(parameter.name, keep, parameter.help);
  option->required(!parameter.fallback)->default_str(parameter.fallback.value_or(""));
  if (!parameter.repeats) option->expected(1);
  if (!parameter.repeats || option->nonpositional()) option->allow_extra_args(false);
  option->type_name(parameter.value_name.empty() && option->nonpositional() ? "VALUE" : parameter.value_name);
  if (parameter.choices.empty()) return;
  option->check(CLI::IsMember(parameter.choices).description(""));
  option->type_name(fmt::format("{}", fmt::join(parameter.choices, "|")));
}

/// An unknown option is the cause of whatever else the parser found wrong.
void refuse_unknown_option(const CLI::App& app, const Command& command, const Communicator& ranks) {
  std::vector<std::string> names;
  for (const CLI::Option* option : app.get_options()) {
    if (option->nonpositional()) names.push_back(option->get_name());
  }
  for (const std::string& word : app.remaining()) {
    if (!word.starts_with('-') || word == "--") continue;
    const std::string name = word.substr(0, word.find('='));
    refuse(command, ranks, in_quotes(name) + " is not an option" + suggestion(name, names), names);
  }
}

/// Returns only if there is something to run.
void parse(const Command& command, const Words& words, Arguments& arguments) {
  const Communicator& ranks = arguments.ranks;
  CLI::App app(command.help, full_name(command));
  app.set_version_flag("--version", "lehmann " LEHMANN_VERSION)->group(command.name.empty() ? "Options" : "");
  app.footer(command.details);
  if (!command.run) list_members(app, command);
  for (const Parameter& parameter : command.parameters) add_parameter(app, parameter, arguments);
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) refuse_unknown_option(app, command, ranks);
    if (ranks.is_root()) app.exit(error);
    leave(error.get_exit_code() == 0 ? EXIT_SUCCESS : exit_bad_input);
  }
  if (command.run) return;
  if (ranks.is_root()) fmt::print(stderr, "{}", app.help());
  leave(exit_bad_input);
}

}  // namespace
}  // namespace lehmann

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only a bug in a command's parameters can throw
  using namespace lehmann;
  Arguments arguments{std::filesystem::path(argv[0]).filename(), Communicator::world()};
  Words words(argv + 1, argv + argc);
  const Command* named = find_command(arguments.program);
  if (named != nullptr && named->section == Section::peer_programs) words.push_front(named->name);

  const Command& command = take_command(words, arguments.ranks);
  if (command.section == Section::peer_programs) arguments.program = command.name;
  if (command.parses_own) {
    arguments.words["..."].assign_range(words);
  } else {
    parse(command, words, arguments);
  }
  run_to_exit(arguments.ranks, std::nullopt, [&] { command.run_with_defaults(arguments); });
}
