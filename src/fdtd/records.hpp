#pragma once

namespace lehmann::fdtd {
#include "fdtd/records.h"
}  // namespace lehmann::fdtd
