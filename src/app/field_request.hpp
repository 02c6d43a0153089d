/// What the commands of `lehmann field` share: their arguments, checked as they are read, and their results.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/communicator.hpp"
#include "base/errors.hpp"
#include "formats/slice_share.hpp"

namespace lehmann {

/// A word of a command line. A name that starts with -- is an option.
struct FieldParameter {
  std::string name, help;
  std::optional<std::string> fallback;  ///< Without one it is required.
  bool repeats = false;
};

/// A value that is not allowed throws InputError.
class FieldRequest {
 public:
  std::string program;  ///< For messages.
  Communicator ranks;
  std::map<std::string, std::vector<std::string>> words;  ///< Each parameter's, by its name.

  [[nodiscard]] const std::string& text(const std::string& name) const { return words.at(name).front(); }
  /// Of a parameter that only some commands have, or that is empty by default.
  [[nodiscard]] std::string text_or(const std::string& name, const std::string& otherwise) const;
  [[nodiscard]] double number(const std::string& name, double lowest, double highest) const;
  /// Its place among those allowed.
  [[nodiscard]] std::size_t choice(const std::string& name, const std::vector<std::string>& allowed) const;
  /// A list of the names of fields, separated by commas.
  [[nodiscard]] std::vector<std::string> names(const std::string& name = "NAMES") const;
  /// A list of as many names as NAMES has.
  [[nodiscard]] std::vector<std::string> partners(const std::string& name) const;
  [[nodiscard]] InputError refusal(const std::string& name, const std::string& allowed) const;

  [[nodiscard]] SliceRegion region() const;
  /// The planet's [km].
  [[nodiscard]] double radius() const;
  /// --mesh; or else `beside`, if the mesh is there; or else the LOCAL_PATH of this directory.
  [[nodiscard]] std::filesystem::path mesh_folder(const std::filesystem::path& beside) const;
  /// This rank's share of the region, by the files of this name.
  [[nodiscard]] SliceShare share(const std::filesystem::path& folder, const std::string& name) const {
    return {folder, name, region(), ranks};
  }
  /// Runs a stage that reads input and sends no messages. Bad input on any rank stops them all.
  template <class Stage>
  auto checked(Stage stage) const {
    std::optional<decltype(stage())> result;
    in_step([&] { result.emplace(stage()); });
    return std::move(*result);
  }
  void in_step(const std::function<void()>& stage) const;
};

/// New fields. None is written until all are known to be good, so a command may replace its own input.
class FieldResults {
 public:
  /// All ranks take part. The names will end in --suffix.
  FieldResults(const FieldRequest& request, std::filesystem::path folder);

  void add(const SliceShare& share, const std::string& name, FieldValues values);
  /// All ranks take part.
  void write() const;

 private:
  struct Result {
    SliceShare share;
    std::string name;
    FieldValues values;
  };

  const FieldRequest& request_;
  std::filesystem::path folder_;
  std::string suffix_;
  std::vector<Result> results_;
};

/// Throws InputError if this cannot be a folder to write into. It makes nothing.
void check_output_folder(const std::filesystem::path& folder);

}  // namespace lehmann
