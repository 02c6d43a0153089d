/// The events of a job that has several. Each has a folder, which is a run directory without Par_file or model.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "formats/given_input.hpp"
#include "formats/recipe.hpp"

namespace lehmann {

class EventList {
 public:
  EventList() = default;
  /// Each of `listed` is an event's folder, or a file whose events each get the folder events/NAME.
  /// Without any, NUMBER_OF_SIMULTANEOUS_RUNS above 1 lists run0001 and so on. Throws InputError for a fault of the
  /// list as a whole.
  EventList(std::filesystem::path directory, Parameters parameters, const std::vector<std::string>& listed);

  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] const std::filesystem::path& folder(std::size_t event) const { return entries_[event].folder; }
  /// What takes the place of the files that its folder lacks. Throws InputError.
  [[nodiscard]] GivenInput input(std::size_t event) const;
  /// The keys that choose it, as KEY=VALUE.
  [[nodiscard]] std::vector<std::string> overrides(std::size_t event) const;

 private:
  struct Entry {
    std::filesystem::path folder;
    Place place;  ///< Where it is listed.
    /// If it comes from a file: that file's text, and its number there.
    std::shared_ptr<const std::string> text;
    std::size_t number = 0;
  };
  void add_file(const std::string& file, std::map<std::string, int>& uses_of_names);
  void check_separation() const;

  std::filesystem::path directory_;
  Parameters parameters_;
  std::vector<Entry> entries_;
};

/// OUTPUT_FILES/done.txt vouches that an event's results are whole, and says what they were made from.
void mark_done(const std::filesystem::path& folder, const FileRecipe& recipe);
bool is_marked_done(const std::filesystem::path& folder, const FileRecipe& recipe);
void remove_done_mark(const std::filesystem::path& folder);

}  // namespace lehmann
