#include "formats/forward_state.hpp"

#include <fmt/format.h>

#include <optional>

#include "formats/kernel_output.hpp"
#include "formats/recipe.hpp"
#include "io/fortran_records.hpp"
#include "io/text.hpp"

namespace lehmann {
namespace {

/// The first of three Fortran records. The others are the recipe and its checksum.
constexpr std::string_view forward_state_format = "Lehmann forward state, format 1";
constexpr std::size_t longest_forward_state = std::size_t{64} << 20;

std::filesystem::path forward_state_path(const RunDirectory& run) {
  return kernel_folder(run) / "proc000000_save_forward_arrays.bin";
}

/// Nothing if the file is not one of ours, or not whole.
std::optional<FileRecipe> stored_recipe(const std::filesystem::path& path) {
  if (file_size(path) > longest_forward_state) return std::nullopt;
  const std::string bytes = read_file(path, longest_forward_state);
  const std::vector<std::string_view> records = split_records(bytes, path.string());
  if (records.size() != 3 || records[0] != forward_state_format) return std::nullopt;
  return records[2] == Checksum().add(records[1]).text() ? std::optional(parse_recipe(records[1])) : std::nullopt;
}

}  // namespace

void write_forward_state(const RunDirectory& run) {
  const std::string recipe = recipe_text(forward_recipe(run));
  std::string bytes;
  append_record(bytes, forward_state_format);
  append_record(bytes, recipe);
  append_record(bytes, Checksum().add(recipe).text());
  create_directories(kernel_folder(run));
  write_file(forward_state_path(run), bytes);
}

void check_forward_state(const RunDirectory& run) {
  const std::filesystem::path path = forward_state_path(run);
  const auto refusal = [&](const std::string& fault) {
    return InputError({path.string()}, fault,
                      "the file that a run of this input leaves with SIMULATION_TYPE = 1 and SAVE_FORWARD = .true.");
  };
  if (!is_regular_file(path)) throw refusal("does not exist");
  const std::optional<FileRecipe> recipe = stored_recipe(path);
  if (!recipe) throw refusal(fmt::format("is cut short or damaged, or is not a \"{}\"", forward_state_format));
  const std::vector<std::string> changes = recipe_changes(*recipe, forward_recipe(run));
  if (!changes.empty()) throw refusal(fmt::format("is stale: {}", fmt::join(changes, "; ")));
}

}  // namespace lehmann
