/// How much of the spectrum a source uses.
#pragma once

#include "wave/time_warp.hpp"

namespace lehmann {

/// The frequency, in radians a step, above which the history's rate stays under 1% of its peak. The search ends a
/// little above `highest`.
double bandwidth_of(const History& history, double highest);

}  // namespace lehmann
