/// What the command line, or another caller, says of a run.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "formats/given_input.hpp"

namespace lehmann {

struct Request {
  std::filesystem::path directory = ".";
  std::string backend;                 ///< auto, cpu, cuda or opencl; if it is empty, the Par_file decides.
  std::vector<std::string> overrides;  ///< KEY=VALUE
  GivenInput given;
};

}  // namespace lehmann
