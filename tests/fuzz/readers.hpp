/// What the fuzzer knows of a reader. It may refuse its input with an InputError; anything else is a fault.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/run_directory.hpp"

namespace lehmann::fuzz {

/// It runs in a folder of its own, which starts as a copy of the example run directory.
struct Reader {
  std::vector<std::string> seeds;
  std::function<void(const std::string& bytes)> read;
};
/// An input's first byte chooses among a target's readers.
using Target = std::vector<Reader>;

Target par_file_target(), source_target(), station_target(), noise_target();
Target radial_model_target(), model_text_target(), grid_target();
Target trace_target(), record_target(), stored_file_target();
Target fdtd_target(), flow_target();

/// The files that match these patterns, from the top of the repository. Long ones are cut short.
std::vector<std::string> seeds(const std::vector<std::string>& patterns);
std::string contents(const std::filesystem::path& path);
/// Writes a file, and returns its name.
std::string put(const std::filesystem::path& path, std::string_view bytes);
/// A reader of a file that is there, which is whole again for the other readers after each use.
Reader existing_file(const std::filesystem::path& file, const std::function<void()>& read);
/// Without slashes, so that the paths in it stay within the folder.
std::string confined(std::string text);

/// The example with these overrides and texts. Its model is read only once.
RunDirectory example_run(const std::vector<std::string>& overrides = {}, GivenInput given = {});
/// Uses a model as the mesher does.
void probe(const EarthModel& earth);

}  // namespace lehmann::fuzz
