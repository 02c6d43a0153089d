#include "formats/example.hpp"

#include <string_view>
#include <utility>

#include "base/errors.hpp"
#include "io/output_file.hpp"

namespace lehmann {
namespace embedded {
extern const std::string_view example_par_file, example_cmtsolution, example_stations;
}

void write_example_run_directory(const std::filesystem::path& path) {
  const std::filesystem::path folder = (path / "DATA").lexically_normal();
  const std::pair<std::filesystem::path, std::string_view> files[] = {
      {folder / "Par_file", embedded::example_par_file},
      {folder / "CMTSOLUTION", embedded::example_cmtsolution},
      {folder / "STATIONS", embedded::example_stations}};
  Diagnostics diagnostics;
  for (const auto& [file, text] : files) {
    if (exists(symlink_status(file)))
      diagnostics.error({file.string()}, "exists already", "a directory without these files");
  }
  diagnostics.throw_errors();
  create_directories(folder);
  for (const auto& [file, text] : files) write_file(file, text);
}

}  // namespace lehmann
