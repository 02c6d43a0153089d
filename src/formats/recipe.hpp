/// What a file was made from, so that a stale one can be refused with the reason.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/run_directory.hpp"

namespace lehmann {

/// The hash of Fowler, Noll and Vo, variant 1a. It is part of the files' formats.
class Checksum {
 public:
  Checksum& add(std::string_view bytes) {
    for (const char byte : bytes) value_ = (value_ ^ static_cast<unsigned char>(byte)) * 0x100000001b3U;
    return *this;
  }
  [[nodiscard]] std::int64_t value() const { return static_cast<std::int64_t>(value_); }
  [[nodiscard]] std::string text() const;

 private:
  std::uint64_t value_ = 0xcbf29ce484222325U;
};

/// Settings and the checksums of files, by name.
using FileRecipe = std::map<std::string, std::string>;

/// All that a mesh depends on.
FileRecipe mesh_recipe(const RunDirectory& run);
/// All that a forward field depends on. That includes neither the stations nor the output, the ranks or the device.
FileRecipe forward_recipe(const RunDirectory& run);
/// All that a run's results depend on, but for its adjoint sources, the ranks and the device.
FileRecipe result_recipe(const RunDirectory& run);
/// The same without the formats of the seismograms: all that the state in a checkpoint depends on.
FileRecipe state_recipe(const RunDirectory& run);

/// As lines of `name = value`, and back.
std::string recipe_text(const FileRecipe& recipe);
FileRecipe parse_recipe(std::string_view text);

/// In words, one for each entry. Other layers are worth a mention only if nothing else explains them. A key that an
/// earlier version did not have is no change, as long as it is at its default.
std::vector<std::string> recipe_changes(FileRecipe then, FileRecipe now);

}  // namespace lehmann
