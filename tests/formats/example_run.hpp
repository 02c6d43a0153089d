/// A run directory for tests to vary.
#pragma once

#include <string>
#include <vector>

#include "formats/example.hpp"
#include "formats/run_directory.hpp"
#include "io/output_file.hpp"
#include "io/scratch_folder.hpp"

namespace lehmann {

/// The project's DATA folder, in a scratch folder.
class ExampleRun : public ScratchFolder {
 public:
  ExampleRun() { write_example_run_directory(path()); }

  void set_file(const std::string& name, std::string_view text) const { write_file(path() / "DATA" / name, text); }
  [[nodiscard]] RunDirectory load(const std::vector<std::string>& overrides = {}) const {
    return read_run_directory(path(), overrides);
  }
  /// Empty if there are none.
  [[nodiscard]] std::string errors(const std::vector<std::string>& overrides = {}) const {
    try {
      (void)load(overrides);
      return "";
    } catch (const InputError& error) {
      return error.what();
    }
  }
};

/// One source of a CMTSOLUTION. Its tensor is 1, 2, ... 6 times `size` dyne cm.
inline std::string moment_source(double shift, double half_duration, const Focus& location, double size = 1e26) {
  std::string text = "PDEW2008 12 31 23 59 58.70  37.2200-122.6900  75.0 6.1 6.2 A <REGION>\nevent name: test event\n";
  const std::pair<std::string, double> lines[] = {{"time shift", shift},
                                                  {"half duration", half_duration},
                                                  {"latitude", location.latitude},
                                                  {"longitude", location.longitude},
                                                  {"depth", location.depth},
                                                  {"Mrr", size},
                                                  {"Mtt", 2 * size},
                                                  {"Mpp", 3 * size},
                                                  {"Mrt", 4 * size},
                                                  {"Mrp", 5 * size},
                                                  {"Mtp", 6 * size}};
  for (const auto& [label, value] : lines) text += label + ": " + std::to_string(value) + "\n";
  return text;
}

}  // namespace lehmann
