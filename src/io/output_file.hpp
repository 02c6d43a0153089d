/// Files that appear whole or not at all. Every failure throws std::system_error with the file's name.
#pragma once

#include <cstdint>
#include <filesystem>
#include <iterator>
#include <string_view>

namespace lehmann {

/// The memory of a contiguous range of plain values.
template <class Range>
std::string_view bytes_of(const Range& values) {
  return {reinterpret_cast<const char*>(std::data(values)), std::size(values) * sizeof(*std::data(values))};
}

/// A temporary name beside a file's final one. Until `commit`, an older file of that name stays as it is; without it,
/// whatever was written is removed.
class PendingFile {
 public:
  explicit PendingFile(std::filesystem::path path);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  static std::filesystem::path temporary_path_of(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const std::filesystem::path& temporary_path() const { return temporary_path_; }
  void commit();

 private:
  std::filesystem::path path_, temporary_path_;
  bool committed_ = false;
};

/// A PendingFile that is open for writing. It has no buffer: give it large pieces.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Continues where the last `append` ended.
  void append(std::string_view bytes);
  void write_at(std::uint64_t offset, std::string_view bytes);
  void commit();

 private:
  PendingFile pending_;
  int descriptor_;
  std::uint64_t appended_ = 0;
};

/// To an open file. If it returns false, `errno` has the cause.
bool write_fully(int descriptor, std::uint64_t offset, std::string_view bytes);

void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace lehmann
