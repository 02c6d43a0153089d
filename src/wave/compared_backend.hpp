/// A way to find a fault in a device or its driver: chosen stages run on the CPU too, from the same input.
#pragma once

#include <array>
#include <bitset>
#include <memory>
#include <string_view>

#include "physics/backend.hpp"

namespace lehmann {

enum class Stage { update, forces, coupling, sources, assembly, transfers, kernels };
inline constexpr std::array<std::string_view, 7> stage_names{"update",   "forces",    "coupling", "sources",
                                                             "assembly", "transfers", "kernels"};
using Stages = std::bitset<stage_names.size()>;

/// `device`, except that the first result of these stages which the CPU does not confirm throws a DeviceError with the
/// stage, the kernel, the call and both values. It is far slower than the CPU alone.
std::shared_ptr<Backend> compared_with_cpu(std::shared_ptr<Backend> device, Stages stages);

}  // namespace lehmann
