/// The keys of noise simulations.
#include "formats/key_table.hpp"
#include "formats/parameters.hpp"

namespace lehmann {

// clang-format off
std::vector<Key> noise_keys() {
  return {
    number_key("NOISE_TOMOGRAPHY", 0, {0, 3},
               "0 for an earthquake; 1 for the generating field, 2 for noise correlations and 3 for their kernels. "
               "See [noise.md](noise.md)."),
  };
}
// clang-format on

}  // namespace lehmann
