/// Fields on a grid as a netCDF file, in the classic format with 64-bit offsets and by the CF conventions.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "io/output_file.hpp"

namespace lehmann {

struct NetcdfAxis {
  std::string name, units;
  std::vector<double> values;
  bool points_down = false;
};

/// The file appears whole, on `commit`, or not at all. A failure throws std::runtime_error.
class NetcdfWriter {
 public:
  /// False in a build without the library, where no writer can be made.
  static bool is_available();

  /// Each of the `fields` spans all `axes`, the last one fastest.
  NetcdfWriter(const std::filesystem::path& path, const std::vector<NetcdfAxis>& axes,
               const std::vector<std::string>& fields);
  NetcdfWriter(const NetcdfWriter&) = delete;
  NetcdfWriter& operator=(const NetcdfWriter&) = delete;
  ~NetcdfWriter();

  /// A value for every point of the grid; NaN for a missing one.
  void write(const std::string& field, std::span<const float> values);
  void commit();

 private:
  void check(int status);

  PendingFile pending_;
  int id_ = -1;
};

}  // namespace lehmann
