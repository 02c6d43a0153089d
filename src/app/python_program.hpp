/// Commands that are written in Python.
#pragma once

#include <string>
#include <vector>

namespace lehmann {

/// Replaces this process by `python3 -m module arguments...`, with the package that was built or installed with this
/// program. LEHMANN_PYTHON may name another interpreter. Throws InputError if that cannot be started.
[[noreturn]] void become_python_module(const std::string& module, std::vector<std::string> arguments);

}  // namespace lehmann
