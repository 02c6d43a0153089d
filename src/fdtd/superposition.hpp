/// A curved interface on a grid is a staircase. The mean of runs whose staircases differ is closer to the truth.
/// Drainville et al. (2019), J. Acoust. Soc. Am. 146, 4382-4392.
#pragma once

#include <vector>

#include "fdtd/problem.hpp"

namespace lehmann::fdtd {

/// In copy z of `count`, a cell is material 0 unless its fraction of solid exceeds z / count. Such a cell keeps its
/// label, or if that is 0 takes the nearest other among its 26 neighbours. Of the bodies that hang together by faces
/// only the largest is kept. All of this is within `interior`.
std::vector<Volume<Label>> superposed_labels(const Volume<Label>& labels, const Volume<double>& fractions, int count,
                                             const Box& interior);

}  // namespace lehmann::fdtd
