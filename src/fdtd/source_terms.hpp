/// Sources as weights on the nodes of a rank's arrays.
#pragma once

#include <vector>

#include "fdtd/layout.hpp"

namespace lehmann::fdtd {

/// The arguments of one launch of `add_sources`. No node stands in it twice.
struct SourceTerms {
  Half half;
  bool overwrites = false;
  int delay = 0;  ///< Step n takes sample n - delay.
  std::vector<long> nodes, functions;
  std::vector<int> first_terms;
  std::vector<double> weights;
};

/// Those that act on this rank, in the order in which they do.
std::vector<SourceTerms> source_terms(const Problem& problem, const Layout& layout);

/// The cells over whose nodes a moment source is spread, or a few more.
Box cells_of_source(const MomentSource& source);

}  // namespace lehmann::fdtd
