#include "app/device_choice.hpp"

#include <gmock/gmock.h>

#include "base/progress.hpp"

namespace lehmann {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using Machine = std::vector<DeviceInfo>;

DeviceInfo gpu(const std::string& backend, int index, const std::string& name, const std::string& platform) {
  return {backend, index, name, platform, 80'000'000'000, true};
}

Machine laptop() { return {{"opencl", 0, "pthread", "Portable Computing Language", 1 << 30, false}}; }

Machine workstation() {
  return {laptop()[0], gpu("opencl", 1, "Radeon VII", "AMD"), gpu("opencl", 2, "Tesla V100", "NVIDIA CUDA"),
          gpu("cuda", 0, "Tesla V100", "NVIDIA CUDA"), gpu("cuda", 1, "H100", "NVIDIA CUDA")};
}

DeviceChoice choose(const Machine& machine, const std::string& backend, std::string_view par_file,
                    NodePlace place = {}) {
  Diagnostics diagnostics;
  const Parameters parameters(par_file, "Par_file", {}, diagnostics);
  diagnostics.throw_errors();
  return choose_device(backend, parameters, place, [&](std::string_view wanted) {
    Machine found = machine;
    std::erase_if(found, [&](const DeviceInfo& device) { return device.backend != wanted; });
    return found;
  });
}

std::string chosen(const Machine& machine, const std::string& backend, std::string_view par_file = "") {
  const std::optional<DeviceInfo> device = choose(machine, backend, par_file).device;
  return device ? device->backend + ' ' + device->name : "cpu";
}

TEST(DeviceChoice, TakesNumbersAsWellAsNames) {
  EXPECT_EQ(chosen(workstation(), "", "GPU_MODE = T\nGPU_DEVICE = 1"), "cuda H100");
  EXPECT_EQ(chosen(workstation(), "opencl", "DEVICE = 0"), "opencl pthread");
  EXPECT_EQ(chosen(workstation(), "", "GPU_MODE = F\nDEVICE = radeon"), "opencl Radeon VII");
  EXPECT_EQ(chosen(workstation(), "", "DEVICE = 100"), "cuda Tesla V100");
  EXPECT_EQ(choose(workstation(), "opencl", "DEVICE = 2, 1", {3, 4}).device.value_or(DeviceInfo()).index, 1);
  EXPECT_THAT([] { chosen({workstation()[3]}, "", "DEVICE = 1"); },
              ThrowsMessage<InputError>(AllOf(HasSubstr("DEVICE = 1"), HasSubstr("cuda 0: Tesla V100"))));
}

TEST(DeviceChoice, PrefersCudaThenAnOpenClGpuThenTheCpu) {
  EXPECT_EQ(chosen(workstation(), ""), "cuda Tesla V100");
  EXPECT_EQ(chosen({laptop()[0], workstation()[1]}, ""), "opencl Radeon VII");
  EXPECT_EQ(chosen(laptop(), ""), "cpu");
}

TEST(DeviceChoice, TakesOpenClOnACpuOnlyIfAskedAndThereIsNoGpu) {
  EXPECT_EQ(chosen(laptop(), "opencl"), "opencl pthread");
  EXPECT_EQ(chosen(laptop(), "", "GPU_MODE = T\nGPU_RUNTIME = 2"), "opencl pthread");
  EXPECT_EQ(chosen(workstation(), "opencl"), "opencl Radeon VII");
  EXPECT_THROW(chosen(laptop(), "", "GPU_MODE = T"), InputError);
}

TEST(DeviceChoice, TheCommandLineOverridesGpuMode) {
  EXPECT_EQ(chosen(workstation(), "cpu", "GPU_MODE = T"), "cpu");
  EXPECT_EQ(chosen(workstation(), "auto", "GPU_MODE = F"), "cuda Tesla V100");
  EXPECT_EQ(chosen(laptop(), "auto", "GPU_MODE = T\nGPU_RUNTIME = 1"), "cpu");
}

TEST(DeviceChoice, GpuModeOffHintsAtAnIdleGpu) {
  EXPECT_EQ(chosen(workstation(), "", "GPU_MODE = F"), "cpu");
  EXPECT_THAT(choose(workstation(), "", "GPU_MODE = F").hint, HasSubstr("Tesla V100"));
  EXPECT_EQ(choose(laptop(), "", "GPU_MODE = F").hint, "");
}

TEST(DeviceChoice, NamesCountOnlyWithGpuModeOn) {
  EXPECT_EQ(chosen(workstation(), "", "GPU_MODE = T\nGPU_DEVICE = h100"), "cuda H100");
  EXPECT_EQ(chosen(workstation(), "", "GPU_MODE = T\nGPU_RUNTIME = 2\nGPU_PLATFORM = NVIDIA"), "opencl Tesla V100");
  EXPECT_EQ(chosen(workstation(), "cuda", "GPU_MODE = F\nGPU_DEVICE = h100"), "cuda Tesla V100");
}

TEST(DeviceChoice, AMissListsWhatExists) {
  EXPECT_THAT([] { chosen(workstation(), "", "\nGPU_MODE = T\nGPU_DEVICE = Kepler"); },
              ThrowsMessage<InputError>(
                  AllOf(HasSubstr("Par_file:2"), HasSubstr("Kepler"), HasSubstr("cuda 1: H100"), HasSubstr("Radeon"))));
}

TEST(DeviceChoice, RanksTakeANodesGpusInTurn) {
  for (int rank = 0; rank < 5; ++rank) {
    const DeviceChoice choice = choose(workstation(), "cuda", "", {rank, 5});
    EXPECT_EQ(choice.device.value().index, rank % 2);
    EXPECT_EQ(choice.sharers, 3 - rank % 2);
  }
}

TEST(DurationText, KeepsTwoUnitsAndCarriesWhenItRounds) {
  EXPECT_EQ(duration_text(0.416), "0.42 s");
  EXPECT_EQ(duration_text(17.2), "17 s");
  EXPECT_EQ(duration_text(179.7), "3 min 00 s");
  EXPECT_EQ(duration_text(7195), "2 h 00 min");
}

}  // namespace
}  // namespace lehmann
