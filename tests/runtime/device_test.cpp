#include "runtime/device.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <list>
#include <vector>

#include "runtime/messages.hpp"

namespace lehmann {
namespace {

/// A device with one kilobyte of memory, which it hands out dirty.
class TinyDevice final : public Device {
 public:
  TinyDevice() : Device({.name = "tiny", .memory = 1024}) {}

  std::list<std::vector<std::byte>> blocks;
  bool is_broken = false;
  std::vector<std::size_t> argument_sizes;  ///< Of all launches.

  void synchronize() override {}
  [[nodiscard]] bool is_synchronous() const override { return true; }
  std::span<std::byte> pinned_memory(std::size_t /*bytes*/) override { return {}; }
  void stamp() override {}
  std::vector<double> take_stamps() override { return {}; }
  void mark() override {}
  void wait_for_mark() override {}
  void start_download(Handle /*from*/, std::size_t /*offset*/, std::span<std::byte> /*to*/) override {}
  void start_upload(std::span<const std::byte> /*from*/, Handle /*to*/, std::size_t /*offset*/) override {}
  void finish_transfers() override {}

 private:
  void run(const KernelLibrary& /*library*/, std::string_view /*kernel*/, const Grid& /*grid*/,
           std::span<const KernelArgument> arguments) override {
    for (const KernelArgument& argument : arguments) argument_sizes.push_back(argument.size);
  }
  Handle allocate(std::size_t bytes) override {
    return bytes_in_use() + bytes > info().memory ? nullptr : blocks.emplace_back(bytes, std::byte{0xFF}).data();
  }
  void release(Handle handle) noexcept override {
    blocks.remove_if([handle](const std::vector<std::byte>& block) { return block.data() == handle; });
  }
  void zero(Handle handle, std::size_t bytes) override {
    std::fill_n(static_cast<std::byte*>(handle), bytes, std::byte{});
  }
  void upload(std::span<const std::byte> from, Handle to, std::size_t offset) override {
    if (is_broken) throw DeviceError("the upload failed");
    std::ranges::copy(from, static_cast<std::byte*>(to) + offset);
  }
  void copy(Handle from, std::size_t from_offset, Handle to, std::size_t to_offset, std::size_t bytes) override {
    upload({static_cast<std::byte*>(from) + from_offset, bytes}, to, to_offset);
  }
  void download(Handle from, std::size_t offset, std::span<std::byte> to) override {
    std::copy_n(static_cast<std::byte*>(from) + offset, to.size(), to.begin());
  }
};

using testing::ElementsAre;

TEST(DeviceBuffer, StartsAtZeroAndMovesAnyPartOfItself) {
  TinyDevice device;
  DeviceBuffer<int> buffer(device, 4, "numbers");
  buffer.upload(std::vector{7, 8});
  std::vector<int> found(3);
  buffer.download(found, 1);
  EXPECT_THAT(found, ElementsAre(8, 0, 0));
  EXPECT_THROW(buffer.download(found, 2), std::logic_error);
  EXPECT_THROW(buffer.upload(std::vector<int>(5)), std::logic_error);
}

TEST(DeviceBuffer, IsFreedWithItsLastOwner) {
  TinyDevice device;
  {
    DeviceBuffer<Float4> first(device, 10, "first"), empty(device, 0, "empty");
    DeviceBuffer<Float4> heir(std::move(first));
    EXPECT_EQ(device.bytes_in_use(), 160);
    heir = {device, 20, "second"};
    EXPECT_EQ(device.bytes_in_use(), 320);
  }
  EXPECT_EQ(device.bytes_in_use(), 0);
  EXPECT_EQ(device.peak_bytes(), 480);
  EXPECT_TRUE(device.blocks.empty());
}

TEST(DeviceBuffer, IsFreedIfItCannotBeFilled) {
  TinyDevice device;
  device.is_broken = true;
  EXPECT_THROW(DeviceBuffer<int>(device, std::vector{7, 8}, "numbers"), DeviceError);
  EXPECT_TRUE(device.blocks.empty());
}

TEST(DeviceBuffer, NamesWhatDoesNotFit) {
  TinyDevice device;
  EXPECT_THAT([&] { return DeviceBuffer<Float4>(device, 65, "displacement"); },
              testing::ThrowsMessage<DeviceError>(testing::HasSubstr("tiny has no room for the displacement")));
  EXPECT_EQ(device.bytes_in_use(), 0);
}

TEST(Messages, GoStraightFromTheDeviceOnlyIfMpiTakesItsMemory) {
  const DeviceInfo cpu{.backend = "cpu"}, cuda{.backend = "cuda"}, opencl{.backend = "opencl"};
  EXPECT_EQ(choose_route(cpu, false, false), Route::direct);
  EXPECT_EQ(choose_route(cuda, true, false), Route::direct);
  EXPECT_EQ(choose_route(cuda, false, true), Route::borrowed);
  EXPECT_EQ(choose_route(cuda, false, false), Route::staged);
  EXPECT_EQ(choose_route(opencl, true, false), Route::staged);
}

TEST(Device, PassesTheCountFirstAndSkipsAnEmptyLaunch) {
  TinyDevice device;
  const DeviceBuffer<int> buffer(device, 4, "numbers");
  device.launch(KernelLibrary{}, "kernel", 0, buffer);
  device.launch(KernelLibrary{}, "kernel", 4, Float4{}, buffer);
  EXPECT_THAT(device.argument_sizes, ElementsAre(sizeof(int), sizeof(Float4), sizeof(Device::Handle)));
}

}  // namespace
}  // namespace lehmann
