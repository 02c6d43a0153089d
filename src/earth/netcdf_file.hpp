/// The netCDF library, as far as models need it. A build without the library refuses every file.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace lehmann {

/// Whether a file starts as netCDF files do, classic or HDF5.
bool is_netcdf(const std::filesystem::path& path);

/// Names and attributes are in lower case, and trimmed.
struct NetcdfVariable {
  int id = 0;
  std::string name;
  std::vector<int> dimensions;  ///< Their ids, the slowest first.
  std::vector<std::size_t> lengths;
  std::map<std::string, std::string> texts;  ///< The attributes that are text.

  /// Empty if the attribute is absent.
  [[nodiscard]] std::string text(const std::string& attribute) const {
    const auto found = texts.find(attribute);
    return found == texts.end() ? "" : found->second;
  }
};

/// A file open for reading. Every failure is an InputError.
class NetcdfFile {
 public:
  explicit NetcdfFile(const std::filesystem::path& path);
  NetcdfFile(const NetcdfFile&) = delete;
  NetcdfFile& operator=(const NetcdfFile&) = delete;
  ~NetcdfFile();

  /// An attribute of the whole file, in lower case; empty if it is absent.
  [[nodiscard]] std::string text(const char* attribute) const;
  /// Those that hold numbers.
  [[nodiscard]] std::vector<NetcdfVariable> variables() const;
  /// All values, with `scale_factor` and `add_offset` applied and NaN for missing ones. The caller checks the size.
  [[nodiscard]] std::vector<double> read(const NetcdfVariable& variable) const;

  [[noreturn]] void fail(const std::string& message, const std::string& allowed = {}) const;

 private:
  void check(int status) const;

  std::string path_;
  int id_ = -1;
};

}  // namespace lehmann
