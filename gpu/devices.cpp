#include "gpu/devices.hpp"

#include <map>

namespace lehmann {
namespace {

struct Entries {
  std::vector<DeviceInfo> (*find)();
  std::unique_ptr<Backend> (*open)(const DeviceInfo&);
};

const std::map<std::string_view, Entries>& built_in() {
  static const std::map<std::string_view, Entries> entries{
#ifdef LEHMANN_WITH_CUDA
      {"cuda", {find_cuda_devices, open_cuda}},
#endif
#ifdef LEHMANN_WITH_OPENCL
      {"opencl", {find_opencl_devices, open_opencl}},
#endif
  };
  return entries;
}

}  // namespace

bool is_built_with(std::string_view backend) { return built_in().contains(backend); }

std::vector<DeviceInfo> find_devices(std::string_view backend) {
  return is_built_with(backend) ? built_in().at(backend).find() : std::vector<DeviceInfo>{};
}

std::unique_ptr<Backend> open_device(const DeviceInfo& device) { return built_in().at(device.backend).open(device); }

}  // namespace lehmann
