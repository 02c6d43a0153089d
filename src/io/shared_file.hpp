/// One file of which each rank writes or reads its own parts, at the same time.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "base/communicator.hpp"
#include "io/output_file.hpp"

namespace lehmann {

/// It appears whole or not at all, even after a loss of power. All ranks construct it and commit it, and both of these
/// throw JointFailure if any of them has failed.
class SharedOutputFile {
 public:
  /// Makes its folder too.
  SharedOutputFile(const std::filesystem::path& path, const Communicator& ranks);
  SharedOutputFile(const SharedOutputFile&) = delete;
  SharedOutputFile& operator=(const SharedOutputFile&) = delete;
  ~SharedOutputFile();

  /// A failure is kept for `commit`, so that this rank does not leave the others waiting.
  void write_at(std::uint64_t offset, std::span<const std::byte> bytes);
  void commit();

 private:
  /// Keeps the cause of the first system call that did not succeed.
  void expect(bool success);

  std::filesystem::path path_;
  Communicator ranks_;
  std::optional<PendingFile> pending_;  ///< On the root rank.
  int descriptor_ = -1;
  std::string failure_;
};

/// For one rank. Every failure throws InputError.
class InputFile {
 public:
  explicit InputFile(std::filesystem::path path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  [[nodiscard]] std::uint64_t size() const;
  void read_at(std::uint64_t offset, std::span<std::byte> bytes) const;

 private:
  [[noreturn]] void fail(const std::string& cause) const;

  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace lehmann
