#include "io/shared_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include "base/errors.hpp"
#include "base/joint_failure.hpp"

namespace lehmann {
namespace {

std::string last_system_error() { return std::generic_category().message(errno); }

}  // namespace

SharedOutputFile::SharedOutputFile(const std::filesystem::path& path, const Communicator& ranks)
    : path_(path), ranks_(ranks) {
  const std::filesystem::path temporary = PendingFile::temporary_path_of(path);
  if (ranks_.is_root()) {
    std::error_code shows_on_opening;
    create_directories(path.parent_path(), shows_on_opening);
    pending_.emplace(path);
    descriptor_ = ::open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    expect(descriptor_ >= 0);
  }
  fail_together(ranks_, failure_);
  if (ranks_.is_root()) return;
  descriptor_ = ::open(temporary.c_str(), O_WRONLY | O_CLOEXEC);
  expect(descriptor_ >= 0);
  if (descriptor_ < 0) failure_ += fmt::format(" on rank {}; all ranks have to share its folder", ranks_.rank());
}

SharedOutputFile::~SharedOutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void SharedOutputFile::expect(bool success) {
  if (!success && failure_.empty()) failure_ = fmt::format("cannot write {}: {}", path_.string(), last_system_error());
}

void SharedOutputFile::write_at(std::uint64_t offset, std::span<const std::byte> bytes) {
  if (failure_.empty()) expect(write_fully(descriptor_, offset, bytes_of(bytes)));
}

void SharedOutputFile::commit() {
  if (failure_.empty()) expect(::fsync(descriptor_) == 0);
  if (descriptor_ >= 0) expect(::close(std::exchange(descriptor_, -1)) == 0);
  fail_together(ranks_, failure_);
  try {
    if (pending_) pending_->commit();
  } catch (const std::system_error& error) {
    failure_ = error.what();
  }
  fail_together(ranks_, failure_);
}

InputFile::InputFile(std::filesystem::path path)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) fail(last_system_error());
}

InputFile::~InputFile() { ::close(descriptor_); }

void InputFile::fail(const std::string& cause) const { throw InputError({path_.string()}, "cannot be read: " + cause); }

std::uint64_t InputFile::size() const {
  struct stat status{};
  if (::fstat(descriptor_, &status) != 0) fail(last_system_error());
  return status.st_size;
}

void InputFile::read_at(std::uint64_t offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) fail(count < 0 ? last_system_error() : "it ends too soon");
    bytes = bytes.subspan(count);
    offset += count;
  }
}

}  // namespace lehmann
