/// The keys that choose and check a device.
#include "formats/key_table.hpp"
#include "formats/parameters.hpp"

namespace lehmann {
namespace {

const Condition with_gpu{"with `GPU_MODE = .true.`", [](const Parameters& p) { return p.flag("GPU_MODE"); }};

}  // namespace

// clang-format off
std::vector<Key> device_keys() {
  return {
    flag_key("GPU_MODE", false, "If given, `.true.` asks for a GPU and `.false.` for the CPU. If not, a GPU is used "
             "when there is one. `--backend` overrides it."),
    number_key("GPU_RUNTIME", 0, {0, 3}, "1 for CUDA, 2 for OpenCL; otherwise whichever finds a device.", with_gpu),
    text_key("GPU_PLATFORM", "*", "Part of the OpenCL platform's name.", with_gpu),
    text_key("GPU_DEVICE", "*", "Part of the device's name, or numbers that `lehmann devices` lists, such as `0,2`.",
             with_gpu),
    text_key("DEVICE", "", "Lehmann's own, and the same as `--device`. Like `GPU_DEVICE`, but whatever `GPU_MODE` says."),
    flag_key("CHECK_DEVICE_CALLS", false, "Lehmann's own. Wait for every call of the device, and name one that fails."),
    text_key("COMPARE_WITH_CPU", "", "Lehmann's own. Stages to repeat on the CPU, until one differs: `all`, or some of "
             "`update,forces,coupling,sources,assembly,transfers,kernels`."),
  };
}
// clang-format on

}  // namespace lehmann
