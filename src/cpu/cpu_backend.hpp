/// The back end that runs on this rank's own cores.
#pragma once

#include <memory>

#include "physics/backend.hpp"

namespace lehmann {

DeviceInfo describe_cpu();
/// `most_lanes` limits the vector width, so that tests can reach the narrower loops.
std::unique_ptr<Backend> open_cpu(int most_lanes = 16);

}  // namespace lehmann
