/// What every back end offers: memory, kernels in a queue, and transfers beside that queue.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/large_vector.hpp"
#include "runtime/kernel_library.hpp"

namespace lehmann {

class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct DeviceInfo {
  std::string backend;  ///< "cpu", "cuda" or "opencl".
  int index = 0;        ///< Among that back end's devices.
  std::string name, platform;
  std::size_t memory = 0;  ///< [bytes]
  bool is_gpu = false;
};

/// How a kernel's threads are laid out on a GPU. A CPU only asks whether there are enough of them to share out.
struct Grid {
  std::array<int, 3> groups{1, 1, 1}, threads{1, 1, 1};

  [[nodiscard]] double size() const {
    return 1.0 * groups[0] * groups[1] * groups[2] * threads[0] * threads[1] * threads[2];
  }
};

class Device {
 public:
  using Handle = void*;  ///< Names device memory; only on the CPU is it an address that the host may use.

  explicit Device(DeviceInfo info) : info_(std::move(info)) {}
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  [[nodiscard]] std::size_t bytes_in_use() const { return bytes_in_use_; }
  [[nodiscard]] std::size_t peak_bytes() const { return peak_bytes_; }

  /// What can still be allocated. Only some back ends can tell what other programs use.
  [[nodiscard]] virtual std::size_t free_bytes() const { return info_.memory - bytes_in_use_; }

  /// Queues a portable kernel. It takes `count` first, then the arguments, of which a buffer becomes a pointer.
  template <class... Arguments>
  void launch(const KernelLibrary& library, std::string_view kernel, int count, const Arguments&... arguments) {
    const int threads = group_size();
    if (count > 0)
      launch(library, kernel, Grid{{(count - 1) / threads + 1, 1, 1}, {threads, 1, 1}}, count, arguments...);
  }
  /// Queues a kernel that finds its own work from its place in the grid.
  template <class... Arguments>
  void launch(const KernelLibrary& library, std::string_view kernel, const Grid& grid, const Arguments&... arguments) {
    const std::array<KernelArgument, sizeof...(Arguments)> list{argument(arguments)...};
    if (grid.size() == 0) return;
    run(library, kernel, grid, list);
    check(kernel);
  }
  template <class T>
  static KernelArgument argument(const T& value) {
    if constexpr (requires { value.handle(); }) {
      return {&value.handle(), sizeof(Handle), true};
    } else {
      static_assert(std::is_trivially_copyable_v<T>);
      return {&value, sizeof(T)};
    }
  }
  /// Waits for everything queued.
  virtual void synchronize() = 0;
  /// What queues `work` again, perhaps at less cost. `work` may only launch, copy and zero, and always the same.
  virtual std::function<void()> repeatable(std::function<void()> work) { return work; }

  /// From now on each call waits for the device, so that a DeviceError names the one that failed.
  void check_every_call() { is_checked_ = true; }
  /// Follows each call that queues something.
  void check(std::string_view call);

  /// Queues a reading of the device's clock.
  virtual void stamp() = 0;
  /// Waits for the readings queued since the last call, and gives them in seconds from the first.
  virtual std::vector<double> take_stamps() = 0;

  // Transfers run beside the queue, and in no order with it: see messages.hpp. Offsets are in bytes.

  /// Whether work is done by the time that the call which queues it returns.
  [[nodiscard]] virtual bool is_synchronous() const = 0;
  /// Marks the end of the queue, and waits for the work before the last mark.
  virtual void mark() = 0;
  virtual void wait_for_mark() = 0;
  /// Host memory that the device can copy to and from while it computes. It lives as long as the device.
  virtual std::span<std::byte> pinned_memory(std::size_t bytes) = 0;
  virtual void start_download(Handle from, std::size_t offset, std::span<std::byte> to) = 0;
  /// `from` is pinned memory, or was borrowed.
  virtual void start_upload(std::span<const std::byte> from, Handle to, std::size_t offset) = 0;
  virtual void finish_transfers() = 0;
  /// Where an MPI library that knows this kind of device finds the memory. Null if none does.
  [[nodiscard]] virtual std::byte* address_for_mpi(Handle /*handle*/) const { return nullptr; }
  /// What another process of this machine needs to read a buffer of this one's, if the device allows that.
  using Loan = std::array<std::byte, 64>;
  virtual std::optional<Loan> lend(Handle /*handle*/) { return {}; }
  /// The buffer, for `start_upload`. Null if this device cannot reach it.
  virtual std::shared_ptr<const std::byte> borrow(const Loan& /*loan*/) { return nullptr; }

  // What `launch` and DeviceBuffer are made of.
  [[nodiscard]] virtual int group_size() const { return 256; }
  virtual void run(const KernelLibrary& library, std::string_view kernel, const Grid& grid,
                   std::span<const KernelArgument> arguments) = 0;
  /// Null if there is no room.
  virtual Handle allocate(std::size_t bytes) = 0;
  virtual void release(Handle handle) noexcept = 0;
  virtual void zero(Handle handle, std::size_t bytes) = 0;
  virtual void upload(std::span<const std::byte> from, Handle to, std::size_t offset) = 0;
  virtual void download(Handle from, std::size_t offset, std::span<std::byte> to) = 0;
  virtual void copy(Handle from, std::size_t from_offset, Handle to, std::size_t to_offset, std::size_t bytes) = 0;

 protected:
  [[nodiscard]] bool is_checked() const { return is_checked_; }

 private:
  template <class T>
  friend class DeviceBuffer;
  Handle acquire(std::size_t bytes, std::string_view name);
  void give_back(Handle handle, std::size_t bytes) noexcept;

  DeviceInfo info_;
  std::size_t bytes_in_use_ = 0, peak_bytes_ = 0;
  bool is_checked_ = false;
};

/// An array in device memory, freed with its owner. Movable, not copyable.
template <class T>
class DeviceBuffer {
 public:
  DeviceBuffer() = default;
  /// Zero-filled. Throws DeviceError with `name`, the bytes asked for and the device's limit.
  DeviceBuffer(Device& device, std::size_t count, std::string_view name) : DeviceBuffer(name, device, count) { zero(); }
  /// A copy of `values`.
  DeviceBuffer(Device& device, std::span<const T> values, std::string_view name)
      : DeviceBuffer(name, device, values.size()) {
    upload(values);
  }
  DeviceBuffer(DeviceBuffer&& other) noexcept { *this = std::move(other); }
  DeviceBuffer& operator=(DeviceBuffer&& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(handle_, other.handle_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~DeviceBuffer() {
    if (device_ != nullptr) device_->give_back(handle_, size_ * sizeof(T));
  }

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] const Device::Handle& handle() const noexcept { return handle_; }

  void zero() {
    if (size_ == 0) return;
    device_->zero(handle_, size_ * sizeof(T));
    device_->check("clearing memory");
  }
  /// Overwrites values from `first` on, after the work queued before it; `host` is free again on return.
  void upload(std::span<const T> host, std::size_t first = 0) {
    if (fits(first + host.size()) && !host.empty()) device_->upload(std::as_bytes(host), handle_, first * sizeof(T));
  }
  /// Queues a copy of `count` values of another buffer of the same device, from its `from` on to this one's `to`.
  void copy(const DeviceBuffer& other, std::size_t from, std::size_t to, std::size_t count) {
    if (!other.fits(from + count) || !fits(to + count) || count == 0) return;
    device_->copy(other.handle_, from * sizeof(T), handle_, to * sizeof(T), count * sizeof(T));
    device_->check("a copy on the device");
  }
  /// Waits for the work queued before it.
  void download(std::span<T> host, std::size_t first = 0) const {
    if (fits(first + host.size())) device_->download(handle_, first * sizeof(T), std::as_writable_bytes(host));
  }
  /// The whole of it.
  [[nodiscard]] LargeVector<T> downloaded() const {
    LargeVector<T> values(size_);
    download(values);
    return values;
  }

 private:
  /// The others delegate to this one, so that the memory is freed if filling it fails.
  DeviceBuffer(std::string_view name, Device& device, std::size_t count)
      : device_(&device), handle_(device.acquire(count * sizeof(T), name)), size_(count) {}

  [[nodiscard]] bool fits(std::size_t count) const {
    if (count > size_) throw std::logic_error("a transfer is longer than its buffer");
    return count > 0;
  }

  Device* device_ = nullptr;
  Device::Handle handle_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace lehmann
