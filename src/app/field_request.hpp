/// What the commands of `lehmann field` share: their arguments, checked as they are read, and their results.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "app/command.hpp"
#include "formats/slice_share.hpp"

namespace lehmann {

/// A value that is not allowed throws InputError.
class FieldRequest : public Arguments {
 public:
  /// Implicit, so that a function of a FieldRequest can be what a Command runs.
  FieldRequest(const Arguments& arguments) : Arguments(arguments) {}  // NOLINT(google-explicit-constructor)

  /// A list of the names of fields, separated by commas.
  [[nodiscard]] std::vector<std::string> names(const std::string& name = "NAMES") const;
  /// A list of as many names as NAMES has.
  [[nodiscard]] std::vector<std::string> partners(const std::string& name) const;

  [[nodiscard]] SliceRegion region() const;
  /// The planet's [km].
  [[nodiscard]] double radius() const;
  /// --mesh; or else `beside`, if the mesh is there; or else the LOCAL_PATH of this directory.
  [[nodiscard]] std::filesystem::path mesh_folder(const std::filesystem::path& beside) const;
  /// This rank's share of the region, by the files of this name.
  [[nodiscard]] SliceShare share(const std::filesystem::path& folder, const std::string& name) const {
    return {folder, name, region(), ranks};
  }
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
