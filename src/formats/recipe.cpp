#include "formats/recipe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "formats/key_table.hpp"
#include "formats/noise_field_file.hpp"
#include "io/output_file.hpp"
#include "io/text.hpp"
#include "mesher/layering.hpp"

namespace lehmann {
namespace {

constexpr const char* layers_entry = "layers";
constexpr const char* version_entry = "Lehmann";

Checksum file_checksum(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string block(std::size_t{1} << 20, '\0');
  Checksum checksum;
  while (file.read(block.data(), static_cast<std::streamsize>(block.size())).gcount() > 0) {
    checksum.add(std::string_view(block).substr(0, file.gcount()));
  }
  return checksum;
}

/// Another build of the program may design other layers from the same settings.
Checksum layering_checksum(const RunDirectory& run) {
  const Layering layering = design_layering(run.mesh, run.model.earth);
  Checksum checksum;
  checksum.add(bytes_of(layering.cells));
  for (const Layer& layer : layering.layers) {
    checksum.add(
        fmt::format("{:.4f} {} {} {};", layer.bottom, layer.radial_degree, layer.doubled_axis, layer.averaged));
  }
  return checksum;
}

/// Of the values and not of the text, whose layout does not matter.
Checksum sources_checksum(const Event& event) {
  Checksum checksum;
  for (const PointSource& source : event.sources) {
    const auto [latitude, longitude, depth] = source.location;
    checksum.add(bytes_of(source.moment));
    checksum.add(
        bytes_of(std::array{source.time_shift, source.half_duration, latitude, longitude, depth, source.force.x,
                            source.force.y, source.force.z, static_cast<double>(source.waveform)}));
  }
  return checksum;
}

bool shapes_forward_field(std::string_view name) {
  if (name == "PRINT_SOURCE_TIME_FUNCTION" || name.starts_with("NTSTEP_BETWEEN_")) return false;
  if (name == "HDUR_MOVIE") return true;
  return std::ranges::any_of(key_groups(), [&](const KeyGroup& group) {
    return group.shapes_waves && std::ranges::any_of(group.keys, [&](const Key& key) { return key.name == name; });
  });
}

Checksum stations_checksum(const std::vector<Station>& stations) {
  Checksum checksum;
  for (const Station& station : stations) {
    checksum.add(station.code());
    checksum.add(bytes_of(std::array{station.latitude, station.longitude, station.elevation, station.burial}));
  }
  return checksum;
}

bool is_at_default(const std::string& name, const std::string& value) {
  const Key* key = find_key(name);
  return key != nullptr && to_string(key->default_value) == value;
}

}  // namespace

std::string Checksum::text() const { return fmt::format("checksum {:016x}", value_); }

FileRecipe mesh_recipe(const RunDirectory& run) {
  constexpr std::string_view key_prefixes[] = {"NEX_",           "SHORTEST_PERIOD", "NCHUNKS",
                                               "ANGULAR_WIDTH_", "CENTER_",         "GAMMA_ROTATION_AZIMUTH",
                                               "REGIONAL_MESH_", "MODEL",           "USE_FULL_TISO_MANTLE",
                                               "ELLIPTICITY",    "TOPOGRAPHY"};
  FileRecipe recipe{{version_entry, LEHMANN_VERSION}, {layers_entry, layering_checksum(run).text()}};
  for (const auto& setting : run.parameters.settings()) {
    const auto names_it = [&](std::string_view prefix) { return setting.first.starts_with(prefix); };
    const bool shapes_it = setting.first == "LENGTH_OF_DAY_IN_SECONDS" && run.parameters.flag("ELLIPTICITY");
    if (shapes_it || std::ranges::any_of(key_prefixes, names_it)) {
      recipe[setting.first] = to_string(setting.second);
    }
  }
  // Workflows copy run directories, so a file's name counts from there.
  for (const std::filesystem::path& file : run.model.files) {
    const std::string name =
        absolute(file).lexically_normal().lexically_relative(absolute(run.shared_path).lexically_normal());
    recipe[name] = file_checksum(file).text();
  }
  return recipe;
}

FileRecipe forward_recipe(const RunDirectory& run) {
  FileRecipe recipe = mesh_recipe(run);
  for (const auto& [name, setting] : run.parameters.settings()) {
    if (shapes_forward_field(name)) recipe[name] = to_string(setting);
  }
  recipe[source_file("", run.parameters)] = sources_checksum(run.event).text();
  if (const std::string& name = run.parameters.text("SOURCE_TIME_FUNCTION_FILE"); !name.empty()) {
    recipe[name] = file_checksum(run.shared_path / name).text();
  }
  if (run.noise) adapt_recipe_to_noise(run, recipe);
  return recipe;
}

FileRecipe result_recipe(const RunDirectory& run) {
  FileRecipe recipe = forward_recipe(run);
  for (const auto& [name, setting] : run.parameters.settings()) recipe[name] = to_string(setting);
  recipe[station_file("", run.parameters)] = stations_checksum(run.stations).text();
  for (const std::vector<Key>& keys : {job_keys(), device_keys()}) {
    for (const Key& key : keys) {
      if (key.name != "TIME_STEP_FACTOR") recipe.erase(std::string(key.name));
    }
  }
  for (const char* name : {"KERNEL_MEMORY_IN_GB", "NTSTEP_BETWEEN_OUTPUT_INFO", "EVENT_NUMBER"}) recipe.erase(name);
  return recipe;
}

FileRecipe state_recipe(const RunDirectory& run) {
  FileRecipe recipe = result_recipe(run);
  std::erase_if(recipe, [](const auto& entry) {
    const auto starts = [&](std::string_view prefix) { return entry.first.starts_with(prefix); };
    const auto prefixes = {"OUTPUT_SEISMOS_", "SAVE_ALL_SEISMOS_", "USE_BINARY_", "WRITE_SEISMOGRAMS_", "LOCAL_"};
    return std::ranges::any_of(prefixes, starts);
  });
  return recipe;
}

std::string recipe_text(const FileRecipe& recipe) {
  std::string text;
  for (const auto& [name, value] : recipe) text += fmt::format("{} = {}\n", name, value);
  return text;
}

FileRecipe parse_recipe(std::string_view text) {
  constexpr std::string_view sign = " = ";
  FileRecipe recipe;
  for (const Line& line : split_lines(text)) {
    const std::size_t at = line.text.find(sign);
    if (at != std::string_view::npos) recipe.emplace(line.text.substr(0, at), line.text.substr(at + sign.size()));
  }
  return recipe;
}

std::vector<std::string> recipe_changes(FileRecipe then, FileRecipe now) {
  then.erase(version_entry), now.erase(version_entry);  // it only says who wrote the file
  for (const auto& [name, value] : then) now.try_emplace(name, "not used");
  std::vector<std::string> changes;
  for (const auto& [name, value] : now) {
    const std::string& old = then.try_emplace(name, is_at_default(name, value) ? value : "not used").first->second;
    if (old != value && name != layers_entry)
      changes.push_back(fmt::format("{} was {}, and is now {}", name, old, value));
  }
  if (changes.empty() && then != now) changes.emplace_back("this program designs other layers");
  return changes;
}

}  // namespace lehmann
