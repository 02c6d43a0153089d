/// Floats on a device, as the flow kernels and the halo exchange need them.
#pragma once

#include <span>
#include <vector>

#include "flow/layout.hpp"
#include "runtime/device.hpp"

namespace lehmann::flow {

/// Zero at first, and with room after its end for a kernel's last run.
class Array {
 public:
  Array(Device& device, std::size_t size, std::string_view name)
      : device_(&device), size_(size), buffer_(device, (size + widest_run + 3) / 4, name) {}
  Array(Device& device, std::span<const float> values, std::string_view name) : Array(device, values.size(), name) {
    upload(values);
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const Device::Handle& handle() const { return buffer_.handle(); }
  [[nodiscard]] DeviceBuffer<Float4>& buffer() { return buffer_; }

  void upload(std::span<const float> values, std::size_t first = 0) {
    if (!values.empty()) device_->upload(std::as_bytes(values), handle(), first * sizeof(float));
  }
  [[nodiscard]] std::vector<float> download(std::size_t first, std::size_t count) const {
    std::vector<float> values(count);
    if (count > 0) device_->download(handle(), first * sizeof(float), std::as_writable_bytes(std::span(values)));
    return values;
  }
  [[nodiscard]] std::vector<float> download() const { return download(0, size_); }
  /// Queues a copy of as much as both have.
  void copy(const Array& other) { buffer_.copy(other.buffer_, 0, 0, (std::min(size_, other.size_) + 3) / 4); }

 private:
  Device* device_;
  std::size_t size_;
  DeviceBuffer<Float4> buffer_;
};

}  // namespace lehmann::flow
