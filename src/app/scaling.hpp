/// What a run would be like on many GPUs, from some ranks' parts of its mesh. docs/scaling.md has the model.
#pragma once

#include <string>

#include "app/needs.hpp"

namespace lehmann {

/// A few lines on the parts of `needs.ranks` ranks. It builds some of them, one at a time.
std::string scaling_report(const RunDirectory& run, const Needs& needs);

}  // namespace lehmann
