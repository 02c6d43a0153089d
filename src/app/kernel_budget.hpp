/// The memory that a kernel run may spend on its forward field.
#pragma once

#include "adjoint/kernel_run.hpp"
#include "app/device_choice.hpp"
#include "formats/run_directory.hpp"

namespace lehmann {

/// What the Par_file asks for, without budgets.
KernelChoice kernels_asked_for(const Parameters& parameters);

/// What a kernel run of this size cannot do without [bytes].
struct KernelBytes {
  double workspace, frame;  ///< On the device.
  double result;            ///< On the host.
};
KernelBytes kernel_bytes(const Parameters& parameters, double element_points, double mesh_points);

/// With budgets from the memory that is free now, when the wavefield is in place. `sharers` ranks compute on the
/// device. All ranks take part; those that have no room for a single frame throw InputError.
KernelChoice budget_kernels(const Parameters& parameters, const Mesh& mesh, const Device& device, int sharers,
                            const Communicator& ranks);

}  // namespace lehmann
