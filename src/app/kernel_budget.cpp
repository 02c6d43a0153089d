#include "app/kernel_budget.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <limits>

#include "cpu/cpu_backend.hpp"
#include "formats/fields.hpp"
#include "formats/kernel_sets.hpp"

namespace lehmann {
namespace {

/// What follows `label` at the start of a line in one of the kernel's files, if it is a number.
std::optional<double> system_number(const std::filesystem::path& path, std::string_view label = {}) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(label)) return leading_number(std::string_view(line).substr(label.size()));
  }
  return std::nullopt;
}

/// A batch system or a container limits a job by its control group (version 2), or by one above it.
double room_in_control_groups() {
  double room = std::numeric_limits<double>::infinity();
  std::ifstream groups("/proc/self/cgroup");
  std::string line;
  while (std::getline(groups, line) && !line.starts_with("0::/")) continue;
  for (std::filesystem::path group = groups ? line.substr(4) : "";; group = group.parent_path()) {
    const std::filesystem::path folder = "/sys/fs/cgroup" / group;
    if (const std::optional<double> limit = system_number(folder / "memory.max")) {
      room = std::min(room, *limit - system_number(folder / "memory.stat", "anon ").value_or(0));
    }
    if (group.empty()) return room;
  }
}

double free_host_bytes() {
  const double half_of_all = static_cast<double>(describe_cpu().memory) / 2 / 1024;
  return std::min(1024 * system_number("/proc/meminfo", "MemAvailable:").value_or(half_of_all),
                  room_in_control_groups());
}

}  // namespace

KernelChoice kernels_asked_for(const Parameters& parameters) {
  const KernelSet set = chosen_kernel_set(parameters);
  return {.stiffness = set == KernelSet::azimuthal || set == KernelSet::general,
          .hessian = parameters.flag("APPROXIMATE_HESS_KL"),
          .boundaries = parameters.flag("SAVE_KERNELS_BOUNDARY")};
}

KernelBytes kernel_bytes(const Parameters& parameters, double element_points, double mesh_points) {
  const KernelChoice choice = kernels_asked_for(parameters);
  const double point = sizeof(PointSensitivity) + (choice.stiffness ? sizeof(StiffnessSensitivity) : 0) +
                       (choice.hessian ? sizeof(StrainHessian) : 0);
  return {kernel_workspace_bytes(element_points, mesh_points, choice), 8 * mesh_points, point * element_points};
}

KernelChoice budget_kernels(const Parameters& parameters, const Mesh& mesh, const Device& device, int sharers,
                            const Communicator& ranks) {
  // The rest is for the driver, the output and whatever else runs here.
  constexpr double device_share = 0.9, host_share = 0.7;
  double element_points = 0;
  for (std::size_t element = 0; element < mesh.size(); ++element) element_points += mesh.layer_of(element).points();
  const KernelBytes least = kernel_bytes(parameters, element_points, mesh.runs.end);

  ranks.barrier();  // the node's ranks have to see the same memory: all their fields, and none of their frames
  double host = host_share * free_host_bytes() / ranks.ranks_on_node() - least.result;
  const auto free_on_device = static_cast<double>(device.free_bytes());
  ranks.barrier();
  double frames = 0;
  if (device.info().is_gpu) {
    const double own_share =
        static_cast<double>(device.info().memory) / sharers - static_cast<double>(device.bytes_in_use());
    frames = device_share * std::min(own_share, free_on_device / sharers) - least.workspace;
  } else {
    frames = (host - least.workspace) * 2 / 3;
    host = frames / 2;
  }
  if (frames < least.frame) {
    throw InputError(parameters.place("NEX_XI"),
                     fmt::format("the kernels need {} more than is free on a rank's device, {}",
                                 bytes_text(least.frame - frames), device.info().name),
                     "more nodes or GPUs, or a smaller NEX");
  }
  if (const double cap = 1e9 * parameters.number("KERNEL_MEMORY_IN_GB"); cap > 0) {
    if (cap < least.frame) {
      throw InputError(parameters.place("KERNEL_MEMORY_IN_GB"),
                       parameters.statement("KERNEL_MEMORY_IN_GB") + " does not hold one frame of the forward field",
                       fmt::format("0 for what is free, or at least {:.2g}", 1.1e-9 * least.frame));
    }
    frames = std::min(frames, cap);
    host = std::min(host, cap);
  }
  KernelChoice choice = kernels_asked_for(parameters);
  choice.device_budget = static_cast<std::size_t>(frames);
  choice.host_budget = static_cast<std::size_t>(std::max(host, 0.0));
  return choice;
}

}  // namespace lehmann
