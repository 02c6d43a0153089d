/// The autocorrelation of the noise's sources, which is the time function of the generating field's force.
#pragma once

#include <span>

#include "wave/problem.hpp"

namespace lehmann {

struct NoiseSpectrum {
  TimeFunction function;
  double bandwidth = 0;  ///< Above this frequency [rad/s], it has under 0.1% of its largest amplitude.
};

/// Keeps the same periods whole as any source does, but none under a third of the shortest one [s] of the mesh: the
/// narrower the band, the fewer frames of the field have to be stored. The samples may not all be zero.
NoiseSpectrum band_limited_noise(const TimeGrid& grid, std::span<const float> samples, double shortest_period);

}  // namespace lehmann
