/// The keys of noise simulations.
#include "formats/key_table.hpp"
#include "formats/parameters.hpp"

namespace lehmann {

// clang-format off
std::vector<Key> noise_keys() {
  return {
    refused_key("NOISE_TOMOGRAPHY", 0, "a noise simulation"),
  };
}
// clang-format on

}  // namespace lehmann
