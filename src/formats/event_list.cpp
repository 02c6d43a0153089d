#include "formats/event_list.hpp"

#include <fmt/format.h>

#include "formats/event_choice.hpp"
#include "formats/fields.hpp"
#include "io/output_file.hpp"

namespace lehmann {
namespace {

constexpr std::size_t longest_event_file = std::size_t{512} << 20;

bool is_there(const std::filesystem::path& path) {
  std::error_code counts_as_missing;
  return exists(path, counts_as_missing);
}

std::filesystem::path done_mark_path(const std::filesystem::path& folder) { return folder / "OUTPUT_FILES/done.txt"; }
std::string done_mark_text(const FileRecipe& recipe) {
  return "Lehmann finished event, format 1\n" + recipe_text(recipe);
}

}  // namespace

EventList::EventList(std::filesystem::path directory, Parameters parameters, const std::vector<std::string>& listed)
    : directory_(std::move(directory)), parameters_(std::move(parameters)) {
  std::map<std::string, int> uses_of_names;
  for (const std::string& name : listed) {
    std::error_code shows_on_reading;
    if (std::filesystem::is_directory(name, shows_on_reading)) {
      entries_.push_back({name, {name}});
    } else {
      add_file(name, uses_of_names);
    }
  }
  const int runs = parameters_.integer("NUMBER_OF_SIMULTANEOUS_RUNS");
  for (int run = 1; listed.empty() && runs > 1 && run <= runs; ++run) {
    const std::filesystem::path folder = (directory_ / fmt::format("run{:04}", run)).lexically_normal();
    entries_.push_back({folder, {folder.string()}});
  }
  if (entries_.empty() && !is_there(directory_ / "DATA/Par_file")) {
    throw InputError(parameters_.place("NUMBER_OF_SIMULTANEOUS_RUNS"),
                     "NUMBER_OF_SIMULTANEOUS_RUNS = 1, but the only Par_file is that of run0001",
                     "2 or more, or a Par_file in DATA");
  }
  check_separation();
}

void EventList::add_file(const std::string& file, std::map<std::string, int>& uses_of_names) {
  constexpr std::size_t longest_name = 64;
  const auto text = std::make_shared<const std::string>(read_text_file(file, longest_event_file));
  std::size_t number = 0;
  for (const ListedEvent& event : list_events(*text, file)) {
    ++number;
    std::string name =
        percent_encoded(event.name.substr(0, longest_name), event.name.starts_with('.') ? "_-+" : "_-+.");
    if (name.empty()) name = fmt::format("{:04}", number);
    if (const int uses = ++uses_of_names[name]; uses > 1) name += fmt::format("~{}", uses);
    entries_.push_back({(directory_ / "events" / name).lexically_normal(), {file, event.line}, text, number});
  }
}

void EventList::check_separation() const {
  Diagnostics diagnostics;
  const auto resolved = [](const std::filesystem::path& path) {
    std::error_code shows_on_reading;
    return (weakly_canonical(absolute(path), shows_on_reading) / "").lexically_normal();
  };
  std::map<std::filesystem::path, const Entry*> firsts;
  for (const Entry& entry : entries_) {
    if (firsts.try_emplace(resolved(entry.folder), &entry).second) continue;
    diagnostics.error(entry.place, fmt::format("a second event would write into {}", entry.folder.string()),
                      "each folder once");
  }
  diagnostics.throw_errors();
  // Checkpoints and kernels go there. A link may well make the events share the folder of a mesh.
  const std::string& own = parameters_.text("LOCAL_TMP_PATH");
  if (size() > 1 && (folder(0) / own / "").lexically_normal() == (folder(1) / own / "").lexically_normal()) {
    throw InputError(parameters_.place("LOCAL_TMP_PATH"),
                     parameters_.statement("LOCAL_TMP_PATH") + " is the same folder for all events",
                     "a path within an event's folder");
  }
}

GivenInput EventList::input(std::size_t event) const {
  const Entry& entry = entries_[event];
  const std::string shared = par_file(directory_), own = (entry.folder / "DATA/Par_file").lexically_normal();
  if (is_there(own) && read_file(own, longest_event_file) != read_file(shared, longest_event_file)) {
    throw InputError({own}, fmt::format("differs from {}, which serves all events", shared), "a copy of it, or none");
  }
  GivenInput given{.shared_directory = directory_};
  if (entry.text) given.sources = {entry.place.file, *entry.text};
  const std::string stations = station_file(directory_, parameters_);
  if (!is_there(station_file(entry.folder, parameters_)) && is_there(stations)) {
    given.stations = {stations, read_text_file(stations, longest_event_file)};
  }
  return given;
}

std::vector<std::string> EventList::overrides(std::size_t event) const {
  if (!entries_[event].text) return {};
  return {"EVENT_NAME=", fmt::format("EVENT_NUMBER={}", entries_[event].number)};
}

void mark_done(const std::filesystem::path& folder, const FileRecipe& recipe) {
  write_file(done_mark_path(folder), done_mark_text(recipe));
}

bool is_marked_done(const std::filesystem::path& folder, const FileRecipe& recipe) {
  const std::string expected = done_mark_text(recipe);
  std::error_code counts_as_missing;
  return file_size(done_mark_path(folder), counts_as_missing) == expected.size() &&
         read_file(done_mark_path(folder), expected.size()) == expected;
}

void remove_done_mark(const std::filesystem::path& folder) { remove(done_mark_path(folder)); }

}  // namespace lehmann
