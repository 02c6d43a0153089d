#include "app/kernel_budget.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "adjoint/forward_frames.hpp"
#include "app/host_memory.hpp"
#include "formats/kernel_sets.hpp"

namespace lehmann {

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
  const double frame = mesh_points * static_cast<double>(ForwardFrame::bytes_for_point(choice.hessian));
  return {kernel_workspace_bytes(element_points, mesh_points, choice), frame, point * element_points};
}

KernelChoice budget_kernels(const Parameters& parameters, const Mesh& mesh, const Device& device, int sharers,
                            const Communicator& ranks) {
  // The rest is for the driver, the output and whatever else runs here.
  constexpr double device_share = 0.9, host_share = 0.7;
  double element_points = 0;
  for (std::size_t element = 0; element < mesh.size(); ++element) element_points += mesh.layer_of(element).points();
  const KernelBytes least = kernel_bytes(parameters, element_points, mesh.runs.end);

  ranks.barrier();  // the node's ranks have to see the same memory: all their fields, and none of their frames
  double host = host_share * std::min(node_memory().room / ranks.ranks_on_node(), process_memory().room) - least.result;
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
