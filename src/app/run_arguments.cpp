#include "app/run_arguments.hpp"

namespace lehmann {

std::vector<Parameter> run_parameters(const std::vector<Parameter>& own) {
  std::vector<Parameter> parameters{{"DIR", "The run directory, which holds DATA/Par_file", "."},
                                    backend_parameter("Where to compute, whatever the Par_file's GPU_MODE says", ""),
                                    {.name = "--set",
                                     .help = "Override a key of the Par_file; may be repeated",
                                     .fallback = "",
                                     .repeats = true,
                                     .value_name = "KEY=VALUE"}};
  parameters.insert(parameters.end(), own.begin(), own.end());
  return parameters;
}

Request run_request(const Arguments& arguments) {
  return {
      .directory = arguments.text("DIR"), .backend = arguments.text("--backend"), .overrides = arguments.list("--set")};
}

}  // namespace lehmann
