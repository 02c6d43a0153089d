#include "app/field_request.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "formats/run_directory.hpp"
#include "io/text.hpp"

namespace lehmann {
namespace {

constexpr std::size_t longest_field_name = 100;

bool is_part_of_file_name(const std::string& text) {
  return text.size() <= longest_field_name && percent_encoded(text, "_-.") == text;
}

}  // namespace

std::vector<std::string> FieldRequest::names(const std::string& name) const {
  std::vector<std::string> list;
  std::istringstream stream(text(name) + ',');
  for (std::string item; std::getline(stream, item, ',');) {
    item = trimmed(item);
    const bool is_repeated = name == "NAMES" && std::ranges::count(list, item) > 0;
    if (item.empty() || item.starts_with('.') || is_repeated || !is_part_of_file_name(item)) {
      throw refusal(name, fmt::format("different names of up to {} letters, digits, _, - and ., separated by commas, "
                                      "as in alpha_kernel,beta_kernel",
                                      longest_field_name));
    }
    list.push_back(item);
  }
  return list;
}

std::vector<std::string> FieldRequest::partners(const std::string& name) const {
  std::vector<std::string> list = names(text(name).empty() ? "NAMES" : name);
  if (list.size() != names().size()) throw refusal(name, "as many names as NAMES has");
  return list;
}

SliceRegion FieldRequest::region() const {
  if (!words.contains("--region")) return SliceRegion::crust_and_mantle;
  return static_cast<SliceRegion>(1 + choice("--region", {"1", "2", "3"}));
}

double FieldRequest::radius() const { return words.contains("--radius") ? number("--radius", 1, 1e5) : earth_radius; }

std::filesystem::path FieldRequest::mesh_folder(const std::filesystem::path& beside) const {
  if (std::string given = text_or("--mesh", ""); !given.empty()) return given;
  if (count_slices(beside, slice_mesh_name) > 0) return beside;
  Diagnostics of_no_concern;
  const bool is_run_directory = std::filesystem::exists("DATA/Par_file");
  return (is_run_directory ? read_parameters(".", {}, of_no_concern) : Parameters()).text("LOCAL_PATH");
}

void check_output_folder(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::filesystem::path existing = absolute(folder, ignored);
  while (existing.has_relative_path() && !exists(existing, ignored)) existing = existing.parent_path();
  if (is_directory(existing, ignored) && access(existing.c_str(), W_OK) == 0) return;
  throw InputError({folder.string()}, "is no folder that can be written to", "a folder, which need not exist yet");
}

FieldResults::FieldResults(const FieldRequest& request, std::filesystem::path folder)
    : request_(request), folder_(std::move(folder)), suffix_(request.text_or("--suffix", "")) {
  request.in_step([&] {
    check_output_folder(folder_);
    if (!is_part_of_file_name(suffix_)) throw request.refusal("--suffix", "letters, digits, _, - and .");
  });
}

void FieldResults::add(const SliceShare& share, const std::string& name, FieldValues values) {
  results_.push_back({share, name + suffix_, std::move(values)});
}

void FieldResults::write() const {
  request_.in_step([&] {
    for (const auto& [share, name, values] : results_) {
      if (std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) continue;
      throw InputError({request_.program}, name + " would not be finite", "input that keeps it in single precision");
    }
  });
  create_directories(folder_);
  for (const auto& [share, name, values] : results_) share.write(folder_, name, values);
  request_.ranks.barrier();
  if (!request_.ranks.is_root()) return;
  for (const Result& result : results_) {
    fmt::print("Wrote {} slices of {} into {}\n", result.share.slices(), result.name, folder_.string());
  }
}

}  // namespace lehmann
