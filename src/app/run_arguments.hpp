/// What every command that reads a run directory takes: DIR, --backend and --set.
#pragma once

#include "app/command.hpp"
#include "app/request.hpp"

namespace lehmann {

/// Those three, and then a command's own.
std::vector<Parameter> run_parameters(const std::vector<Parameter>& own = {});
Request run_request(const Arguments& arguments);

}  // namespace lehmann
