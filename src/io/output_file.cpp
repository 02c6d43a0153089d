#include "io/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

namespace lehmann {
namespace {

[[noreturn]] void throw_write_error(const std::filesystem::path& path) {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), "cannot write " + path.string());
}

}  // namespace

// The leading dot hides the file from the patterns with which workflows collect results. The name is the same in every
// run, so what a killed run leaves behind is replaced by the next.
std::filesystem::path PendingFile::temporary_path_of(const std::filesystem::path& path) {
  return path.parent_path() / ("." + path.filename().string() + ".part");
}

PendingFile::PendingFile(std::filesystem::path path)
    : path_(std::move(path)), temporary_path_(temporary_path_of(path_)) {}

PendingFile::~PendingFile() {
  if (!committed_) ::unlink(temporary_path_.c_str());
}

void PendingFile::commit() {
  if (std::rename(temporary_path_.c_str(), path_.c_str()) != 0) throw_write_error(path_);
  committed_ = true;
}

OutputFile::OutputFile(std::filesystem::path path)
    : pending_(std::move(path)),
      descriptor_(::open(pending_.temporary_path().c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) throw_write_error(pending_.path());
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void OutputFile::append(std::string_view bytes) {
  write_at(appended_, bytes);
  appended_ += bytes.size();
}

void OutputFile::write_at(std::uint64_t offset, std::string_view bytes) {
  if (!write_fully(descriptor_, offset, bytes)) throw_write_error(pending_.path());
}

void OutputFile::commit() {
  // A network file system may report a full disk only now.
  if (::close(std::exchange(descriptor_, -1)) != 0) throw_write_error(pending_.path());
  pending_.commit();
}

bool write_fully(int descriptor, std::uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::pwrite(descriptor, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return false;
    bytes.remove_prefix(written);
    offset += written;
  }
  return true;
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.append(bytes);
  file.commit();
}

}  // namespace lehmann
