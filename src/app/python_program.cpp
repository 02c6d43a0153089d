#include "app/python_program.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "base/errors.hpp"

namespace lehmann {

void become_python_module(const std::string& module, std::vector<std::string> arguments) {
  const std::filesystem::path prefix = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  std::string search_path = prefix / "lib/lehmann/python";
  if (const char* others = std::getenv("PYTHONPATH")) search_path += fmt::format(":{}", others);
  setenv("PYTHONPATH", search_path.c_str(), 1);

  const char* chosen = std::getenv("LEHMANN_PYTHON");
  arguments.insert(arguments.begin(), {chosen != nullptr ? chosen : "python3", "-m", module});
  std::vector<char*> words;
  words.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  execvp(words.front(), words.data());
  throw InputError({arguments.front()}, "cannot be started: " + std::generic_category().message(errno),
                   "Python 3.10 or later as python3, or its path in LEHMANN_PYTHON");
}

}  // namespace lehmann
