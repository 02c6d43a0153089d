/// The keys of adjoint runs.
#include "formats/adjoint_keys.hpp"
#include "formats/key_table.hpp"
#include "formats/parameters.hpp"

namespace lehmann {
namespace {

bool is_type(const Parameters& p, SimulationType type) { return simulation_type(p) == type; }
const Condition with_kernels{"with kernels", makes_kernels};
const Condition in_types_1_and_4{"in types 1 and 4", [](const Parameters& p) { return !has_adjoint_sources(p); }};
const Condition in_types_2_and_3{"in types 2 and 3", has_adjoint_sources};
const Condition in_type_3{"in type 3", [](const Parameters& p) { return is_type(p, SimulationType::kernels); }};
const Condition in_type_4{"in type 4", [](const Parameters& p) { return is_type(p, SimulationType::gradient); }};
const Condition in_steady_state{"with `STEADY_STATE_KERNEL`",
                                [](const Parameters& p) { return makes_kernels(p) && p.flag("STEADY_STATE_KERNEL"); }};

}  // namespace

// clang-format off
std::vector<Key> kernel_keys() {
  return {
    number_key("SIMULATION_TYPE", 1, {1, 4},
               "1 for seismograms; 2 for derivatives by the sources, and 3 for kernels, of the adjoint sources in "
               "`SEM/`; 4, Lehmann's own, for `lehmann gradient`. See [adjoint.md](adjoint.md)."),
    flag_key("SAVE_FORWARD", false, "Leave the record of this run that a run of type 3 needs.", in_types_1_and_4),
    flag_key("READ_ADJSRC_ASDF", false, "Read `SEM/adjoint.h5` instead of `SEM/*.adj`.", in_types_2_and_3),
    flag_key("SAVE_SEISMOGRAMS_IN_ADJOINT_RUN", false, "Write the seismograms of the adjoint stations.", in_type_3),
    flag_key("ANISOTROPIC_KL", false, "Kernels of the 21 constants, instead of isotropic ones.", with_kernels),
    flag_key("SAVE_TRANSVERSE_KL_ONLY", false, "Radially anisotropic kernels, instead of either.", with_kernels),
    flag_key("SAVE_AZIMUTHAL_ANISO_KL_ONLY", false,
             "Azimuthally anisotropic kernels, instead of any of those.", with_kernels),
    flag_key("APPROXIMATE_HESS_KL", false, "Also write the approximate Hessian.", with_kernels),
    flag_key("SAVE_KERNELS_BOUNDARY", false,
             "Also write kernels for the relief of the discontinuities. A build option in SPECFEM3D_GLOBE.",
             with_kernels),
    flag_key("SAVE_SOURCE_MASK", false, "Also write a mask that falls to 0 at the sources.", with_kernels),
    flag_key("SAVE_REGULAR_KL", false, "Also sample the kernels on the grid of `DATA/kl_reg_grid.txt`.", with_kernels),
    number_key("KERNEL_MEMORY_IN_GB", 0.0, {0, 1e6},
               "Lehmann's own. If positive, the most that a rank spends on frames of the forward field, and again on "
               "checkpoints. Otherwise it takes what is free.", with_kernels),
    flag_key("STEADY_STATE_KERNEL", false,
             "Kernels for source encoding, from the steady end of both fields. See "
             "[adjoint.md](adjoint.md#source-encoding).", with_kernels),
    number_key("STEADY_STATE_LENGTH_IN_MINUTES", 0.0, {0, 1e5}, "How long that end is.", in_steady_state),
  };
}

std::vector<Key> misfit_keys() {
  return {
    text_key("OBSERVED_PATH", "OBSERVED",
             "The observed displacement in m: a folder of SAC or ASCII files, or an ASDF file.", in_type_4),
    text_key("WINDOW_FILE", "", "A table of weighted windows. Without it, each trace is one window.", in_type_4),
    text_key("MISFIT_TYPE", "waveform", "`waveform`, `traveltime` or `phase`.", in_type_4),
    text_key("MISFIT_COMPONENTS", "ZRT", "The components measured, of N, E, R, T and Z.", in_type_4),
    number_key("MISFIT_SHORTEST_PERIOD", 0.0, {0, 1e5},
               "One corner of the filter, in s. 0 stands for the mesh's shortest period.", in_type_4),
    number_key("MISFIT_LONGEST_PERIOD", 0.0, {0, 1e5}, "The other. 0 stands for five times the first.", in_type_4),
    flag_key("MISFIT_ONLY", false, "Stop at the misfit, without kernels.", in_type_4),
  };
}
// clang-format on

}  // namespace lehmann
