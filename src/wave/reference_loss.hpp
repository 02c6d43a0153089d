/// The loss by which a layer's kernel is chosen.
#pragma once

#include <algorithm>
#include <cmath>

#include "mesher/layering.hpp"

namespace lehmann {

/// The largest 1 / Q that the reference model has in a layer.
inline double reference_loss(const RadialModel& reference, const Layer& layer) {
  constexpr int intervals = 8;
  double largest = 0;
  for (int i = 0; i <= intervals; ++i) {
    const double q = reference.at(std::lerp(layer.bottom + 1e-6, layer.top - 1e-6, 1.0 * i / intervals)).q_mu;
    largest = std::max(largest, q > 0 ? 1 / q : 0);
  }
  return largest;
}

}  // namespace lehmann
