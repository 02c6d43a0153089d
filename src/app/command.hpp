/// A command of the program. Each file of commands/ describes some, and registers them:
///
///     const Registration greet_registration(
///         Section::tools, {{"greet", "Say hello", {{"NAME", "To whom"}, flag_parameter("--loud", "Shout")}, greet}});
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/communicator.hpp"
#include "base/errors.hpp"

namespace lehmann {

/// A word of a command line. A name that starts with -- is an option.
struct Parameter {
  std::string name, help;
  std::optional<std::string> fallback;  ///< Without one it is required.
  bool repeats = false;
  std::vector<std::string> choices;  ///< If there are any, no other word is taken.
  std::string value_name;            ///< For the help, such as KEY=VALUE.
  bool is_flag = false;
};

/// An option without a value.
Parameter flag_parameter(std::string name, std::string help);
/// --backend auto, cpu, cuda or opencl.
Parameter backend_parameter(std::string help, std::string fallback);

/// What a command was given. A value that is not allowed throws InputError.
class Arguments {
 public:
  std::string program;  ///< For messages.
  Communicator ranks;
  std::map<std::string, std::vector<std::string>> words;  ///< Each parameter's, by its name.

  [[nodiscard]] const std::string& text(const std::string& name) const { return words.at(name).front(); }
  /// Of a parameter that only some commands have, or that is empty by default.
  [[nodiscard]] std::string text_or(const std::string& name, const std::string& otherwise) const;
  /// Of a parameter that repeats. There are none if it is not given and its fallback is empty.
  [[nodiscard]] std::vector<std::string> list(const std::string& name) const;
  [[nodiscard]] bool flag(const std::string& name) const { return words.contains(name); }
  [[nodiscard]] double number(const std::string& name, double lowest, double highest) const;
  /// Its place among those allowed.
  [[nodiscard]] std::size_t choice(const std::string& name, const std::vector<std::string>& allowed) const;
  [[nodiscard]] InputError refusal(const std::string& name, const std::string& allowed) const;

  /// All ranks run a stage that reads input and sends no messages. Bad input on any rank stops them all, and is
  /// reported once.
  void in_step(const std::function<void()>& stage) const;
  /// The same, for a stage that has a result.
  template <class Stage>
  auto checked(Stage stage) const {
    std::optional<decltype(stage())> result;
    in_step([&] { result.emplace(stage()); });
    return std::move(*result);
  }
  /// The same, for a stage that only the root rank runs.
  void on_root(const std::function<void()>& stage) const;
};

/// The parts of `lehmann --help`, in their order. A command of the last is also a program of its own.
enum class Section { start, simulation, tools, other_solvers, peer_programs };

struct Command {
  /// "field sum" is a command within the group "field", which is a Command that runs nothing.
  std::string name, help;
  std::vector<Parameter> parameters;
  /// All ranks take part. The exit status is 0 if it returns, 2 if it throws InputError, and 1 for anything else.
  std::function<void(const Arguments&)> run;
  std::string details;      ///< Ends the command's own help.
  bool parses_own = false;  ///< It gets all words after its name as `list("...")`, --help too.
  Section section = Section::tools;

  /// A parameter that is not given takes its fallback.
  void run_with_defaults(Arguments arguments) const;
};

/// An object of this type at namespace scope adds commands to the program.
struct Registration {
  Registration(Section section, std::vector<Command> added) noexcept;
};

/// By their sections.
const std::vector<Command>& commands();
/// Null if there is none of this name.
const Command* find_command(std::string_view name);

}  // namespace lehmann
