/// The rows of `lehmann bench`. Each is a command line that a user might type.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace lehmann {

struct BenchmarkSize {
  int nex;
  double minutes;
};

struct BenchmarkJob {
  std::string title;
  /// It runs in a fresh copy of the example's run directory, called `folder`, beside those of the jobs before it.
  std::vector<std::string> arguments;
  std::function<void(const std::filesystem::path&)> prepare;  ///< May alter that copy.
  std::vector<std::string> model_folders;                     ///< What it needs in DATA/.
  std::string folder = "job";
  std::vector<std::string> earlier;  ///< The folders of the jobs whose output it reads.
};

/// The first is the usual run, against whose time loop the others are measured.
std::vector<BenchmarkJob> benchmark_jobs(BenchmarkSize size);

}  // namespace lehmann
