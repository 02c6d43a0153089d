#include <gmock/gmock.h>

#include "app/fdtd_run.hpp"

namespace lehmann {
namespace {

std::vector<DeviceInfo> mixed_node(std::string_view backend) {
  if (backend == "cuda") {
    return {{"cuda", 0, "A100", "", 0, true}, {"cuda", 1, "H100", "", 0, true}, {"cuda", 2, "H100", "", 0, true}};
  }
  return {{"opencl", 0, "Xeon", "", 0, false}, {"opencl", 1, "Radeon", "", 0, true}};
}

std::string picked(const FdtdDeviceWish& wish, int rank = 0, const DeviceFinder& find = mixed_node) {
  const std::optional<DeviceInfo> device = choose_fdtd_device(wish, {rank, 4}, find);
  return device ? device->backend + " " + fdtd_device_names({*device})[0] : "cpu";
}

TEST(FdtdDevice, IsChosenByItsWholeNameOrElseByNumberAndAPartOfIt) {
  EXPECT_EQ(picked({"cuda", "2:H100", 0}), "cuda 2:H100");
  EXPECT_EQ(picked({"cuda", "H100", 2}), "cuda 2:H100");
  EXPECT_EQ(picked({"cuda", "", 1}), "cuda 1:H100");
  EXPECT_EQ(picked({"opencl", "Xeon", 1}), "opencl 0:Xeon");
  EXPECT_EQ(picked({"opencl"}), "opencl 1:Radeon");
  EXPECT_THAT([] { picked({"cuda", "H100", 0}); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("\"1:H100\"")));
}

TEST(FdtdDevice, RanksTakeTheSuitableOnesInTurn) {
  EXPECT_EQ(picked({"cuda", "H100", 1}, 1), "cuda 2:H100");
  EXPECT_EQ(picked({"cuda", "H100", 1}, 2), "cuda 1:H100");
}

TEST(FdtdDevice, AutoTakesOnlyAGpu) {
  EXPECT_EQ(picked({"auto"}), "cuda 0:A100");
  const auto without_gpus = [](std::string_view backend) {
    return backend == "cuda" ? std::vector<DeviceInfo>{} : std::vector{mixed_node(backend)[0]};
  };
  EXPECT_EQ(picked({"auto"}, 0, without_gpus), "cpu");
}

}  // namespace
}  // namespace lehmann
