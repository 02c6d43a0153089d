/// Which device a rank computes on, by the command line or else the Par_file's GPU keys.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "formats/parameters.hpp"
#include "wave/compared_backend.hpp"

namespace lehmann {

struct DeviceChoice {
  std::optional<DeviceInfo> device;  ///< Nothing stands for the rank's own cores.
  int sharers = 1;                   ///< The ranks that compute on it.
  std::string hint;                  ///< For the user, if a GPU stays idle.
};

/// A rank's place among those of its node, which share the node's devices in turn.
struct NodePlace {
  int rank = 0, ranks = 1;
};

/// The devices of "cuda" or "opencl". It is asked only as far as needed, because a driver is slow to start.
using DeviceFinder = std::function<std::vector<DeviceInfo>(std::string_view)>;

/// `backend` is that of a Request. Throws InputError, with the devices that exist, if none is as asked for.
DeviceChoice choose_device(const std::string& backend, const Parameters& parameters, NodePlace place,
                           const DeviceFinder& find);

/// Those of COMPARE_WITH_CPU. Throws InputError.
Stages compared_stages(const Parameters& parameters);

/// cuda 0: NVIDIA H100 (NVIDIA CUDA), 85.0 GB
std::string device_line(const DeviceInfo& device);
std::string bytes_text(double bytes);

}  // namespace lehmann
