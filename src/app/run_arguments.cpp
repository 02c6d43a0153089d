#include "app/run_arguments.hpp"

namespace lehmann {

std::vector<Parameter> run_parameters(const std::vector<Parameter>& own) {
  std::vector<Parameter> parameters{
      {"DIR", "The run directory, which holds DATA/Par_file", "."},
      backend_parameter("Where to compute, whatever the Par_file's GPU_MODE says", ""),
      {"--device", "Part of a device's name, or numbers that `lehmann devices` lists, such as 0,2", ""},
      {.name = "--set",
       .help = "Override a key of the Par_file; may be repeated",
       .fallback = "",
       .repeats = true,
       .value_name = "KEY=VALUE"}};
  parameters.append_range(own);
  return parameters;
}

Request run_request(const Arguments& arguments) {
  Request request{
      .directory = arguments.text("DIR"), .backend = arguments.text("--backend"), .overrides = arguments.list("--set")};
  if (!arguments.text("--device").empty()) request.overrides.push_back("DEVICE=" + arguments.text("--device"));
  return request;
}

}  // namespace lehmann
