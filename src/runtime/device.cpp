#include "runtime/device.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lehmann {

void Device::check(std::string_view call) {
  if (!is_checked_) return;
  try {
    synchronize();
  } catch (const DeviceError& failure) {
    throw DeviceError(fmt::format("{} failed on {}. {}", call, info_.name, failure.what()));
  }
}

Device::Handle Device::acquire(std::size_t bytes, std::string_view name) {
  Handle handle = allocate(std::max(bytes, sizeof(Float4)));
  if (handle == nullptr) {
    const auto gigabytes = [](std::size_t count) { return static_cast<double>(count) / 1e9; };
    throw DeviceError(fmt::format("{} has no room for the {} ({:.2f} GB): this rank uses {:.2f} of its {:.2f} GB",
                                  info_.name, name, gigabytes(bytes), gigabytes(bytes_in_use_),
                                  gigabytes(info_.memory)));
  }
  bytes_in_use_ += bytes;
  peak_bytes_ = std::max(peak_bytes_, bytes_in_use_);
  return handle;
}

void Device::give_back(Handle handle, std::size_t bytes) noexcept {
  release(handle);
  bytes_in_use_ -= bytes;
}

}  // namespace lehmann
