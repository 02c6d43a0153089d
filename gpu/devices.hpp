/// The GPUs and other OpenCL devices of this machine.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "physics/backend.hpp"

namespace lehmann {

/// Whether "cuda" or "opencl" was built in.
bool is_built_with(std::string_view backend);
/// That back end's devices: none if it was not built in or has no driver here.
std::vector<DeviceInfo> find_devices(std::string_view backend);
std::unique_ptr<Backend> open_device(const DeviceInfo& device);

// One pair for each back end, present only if it is built in.
std::vector<DeviceInfo> find_cuda_devices();
std::unique_ptr<Backend> open_cuda(const DeviceInfo& device);
std::vector<DeviceInfo> find_opencl_devices();
std::unique_ptr<Backend> open_opencl(const DeviceInfo& device);

}  // namespace lehmann
