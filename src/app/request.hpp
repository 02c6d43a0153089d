/// What the command line says of a run.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace lehmann {

struct Request {
  std::filesystem::path directory = ".";
  std::string backend;                 ///< auto, cpu, cuda or opencl; if it is empty, the Par_file decides.
  std::vector<std::string> overrides;  ///< KEY=VALUE
};

}  // namespace lehmann
