/// What `lehmann fdtd` and the Python module share: from the arguments to a plan and an open device.
#pragma once

#include <memory>
#include <string>

#include "app/device_choice.hpp"
#include "fdtd/plan.hpp"
#include "formats/fdtd_case.hpp"

namespace lehmann {

/// A device as BabelViscoFDTD's arguments name it.
struct FdtdDeviceWish {
  std::string backend;  ///< "cpu", "cuda", "opencl", or "auto" for a GPU if there is one.
  std::string name;     ///< A part of "index:name".
  int number = 0;
};

/// "index:name", for each.
std::vector<std::string> fdtd_device_names(const std::vector<DeviceInfo>& devices);

/// Nothing stands for the CPU. The ranks of a node take the suitable devices in turn. Throws InputError.
std::optional<DeviceInfo> choose_fdtd_device(const FdtdDeviceWish& wish, NodePlace place, const DeviceFinder& find);

class FdtdRun {
 public:
  /// Every rank takes part. A `backend` that is not empty overrides the arguments' device. The device is opened on
  /// another thread meanwhile. Throws InputError.
  FdtdRun(NamedArguments& arguments, const std::string& backend, const Communicator& ranks, const InStep& in_step);
  FdtdRun(const FdtdRun&) = delete;
  FdtdRun& operator=(const FdtdRun&) = delete;
  ~FdtdRun();

  [[nodiscard]] const fdtd::Plan& plan() const { return *plan_; }
  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] bool is_single() const { return is_single_; }
  [[nodiscard]] bool is_silent() const { return is_silent_; }
  /// Summed over the ranks.
  [[nodiscard]] const std::vector<fdtd::MemoryUse>& memory() const { return memory_; }
  [[nodiscard]] double memory_bytes() const;

  /// Lines on the grid, the device and its memory.
  [[nodiscard]] std::string opening_report() const;
  [[nodiscard]] std::string closing_report(double loop_seconds) const;

 private:
  bool is_single_, is_silent_;
  fdtd::Problem problem_;
  std::optional<fdtd::Plan> plan_;
  std::unique_ptr<Device> device_;
  std::vector<fdtd::MemoryUse> memory_;
};

}  // namespace lehmann
