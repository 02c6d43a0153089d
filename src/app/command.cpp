#include "app/command.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/failures.hpp"
#include "io/text.hpp"

namespace lehmann {
namespace {

std::vector<Command>& registered_commands() {
  static std::vector<Command> all;
  return all;
}

}  // namespace

Parameter flag_parameter(std::string name, std::string help) {
  return {.name = std::move(name), .help = std::move(help), .is_flag = true};
}

Parameter backend_parameter(std::string help, std::string fallback) {
  return {.name = "--backend",
          .help = std::move(help),
          .fallback = std::move(fallback),
          .choices = {"auto", "cpu", "cuda", "opencl"}};
}

std::string Arguments::text_or(const std::string& name, const std::string& otherwise) const {
  return words.contains(name) && !text(name).empty() ? text(name) : otherwise;
}

std::vector<std::string> Arguments::list(const std::string& name) const {
  return words.contains(name) ? words.at(name) : std::vector<std::string>{};
}

InputError Arguments::refusal(const std::string& name, const std::string& allowed) const {
  return {{program}, fmt::format("{} = {} is not allowed", name, in_quotes(text(name))), allowed};
}

double Arguments::number(const std::string& name, double lowest, double highest) const {
  const std::optional<double> value = parse_number(text(name));
  if (value && *value >= lowest && *value <= highest) return *value;
  throw refusal(name, fmt::format("a number from {:g} to {:g}", lowest, highest));
}

std::size_t Arguments::choice(const std::string& name, const std::vector<std::string>& allowed) const {
  const auto found = std::ranges::find(allowed, text(name));
  if (found == allowed.end()) throw refusal(name, fmt::format("one of {}", fmt::join(allowed, ", ")));
  return found - allowed.begin();
}

void Arguments::in_step(const std::function<void()>& stage) const { together(ranks, stage); }

void Arguments::on_root(const std::function<void()>& stage) const {
  in_step([&] {
    if (ranks.is_root()) stage();
  });
}

void Command::run_with_defaults(Arguments arguments) const {
  for (const Parameter& parameter : parameters) {
    if (!parameter.fallback || (parameter.repeats && parameter.fallback->empty())) continue;
    arguments.words.try_emplace(parameter.name, 1, *parameter.fallback);
  }
  run(arguments);
}

Registration::Registration(Section section, std::vector<Command> added) noexcept {
  std::vector<Command>& all = registered_commands();
  for (Command& command : added) command.section = section;
  const auto place = std::ranges::find_if(all, [&](const Command& one) { return one.section > section; });
  all.insert(place, std::make_move_iterator(added.begin()), std::make_move_iterator(added.end()));
}

const std::vector<Command>& commands() { return registered_commands(); }

const Command* find_command(std::string_view name) {
  const auto found = std::ranges::find_if(commands(), [&](auto& one) { return one.name == name; });
  return found == commands().end() ? nullptr : &*found;
}

}  // namespace lehmann
