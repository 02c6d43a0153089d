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
    text_key("GPU_DEVICE", "*", "Part of the device's name.", with_gpu),
  };
}
// clang-format on

}  // namespace lehmann
