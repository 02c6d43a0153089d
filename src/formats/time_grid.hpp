/// The times at which SPECFEM3D_GLOBE would step. Lehmann takes its own step from its mesh, but reports on this grid,
/// so that file names and sample times are the ones that users' scripts expect.
#pragma once

#include "formats/model_names.hpp"
#include "formats/parameters.hpp"
#include "mesher/mesh_spec.hpp"
#include "wave/problem.hpp"

namespace lehmann {

/// DT [s]
double peer_time_step(const Parameters& parameters, const MeshSpec& mesh, const NamedModel& model);

/// NSTEP, for a record that starts `lead` seconds before time zero. One of noise has the length on each side of zero
/// lag.
double peer_step_count(const Parameters& parameters, double step, double lead);

/// NSTEP steps that start `lead` seconds before time zero. Their number is a multiple of the output's stride.
TimeGrid peer_time_grid(const Parameters& parameters, double step, double lead, Diagnostics& diagnostics);

/// The first letter of a SEED channel code, for samples so many seconds apart.
char band_letter(double interval);

}  // namespace lehmann
