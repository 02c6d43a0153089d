/// How far one station's seismogram is from what was observed there, and the adjoint source of that misfit.
///
/// Each component s of the seismogram and its observation d are tapered to the time that both cover, and filtered:
///
///     s' = F T s,    d' = F T d,    chi = sum over windows of weight * measure(W s', W d')
///
/// T and W are cosine tapers, and F has the gain of a Butterworth band-pass of order 4 run forward and backward. All
/// three are symmetric, so the adjoint source is  T F W (d measure / d s).  It is the derivative of the sums as they
/// are computed, and assumes no likeness of s and d.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/resampler.hpp"
#include "base/vector.hpp"

namespace lehmann {

enum class MisfitKind {
  waveform,    ///< 1/2 integral((s - d)² dt)  [m² s]
  traveltime,  ///< 1/2 delay²  [s²]. Luo & Schuster (1991), Geophysics 56.
  /// 1/2 integral(W |S / |S| - D / |D||² dt)  [s], of the analytic signals. Yuan et al. (2020), Geophys. J. Int. 221.
  phase,
};

struct MisfitRule {
  MisfitKind kind = MisfitKind::waveform;
  double shortest_period = 0, longest_period = 0;  ///< The filter's corners [s].
};

struct Window {
  double begin = 0, end = 0;  ///< [s]
  double weight = 1;
};

/// One component of what a station has observed.
struct Observation {
  Vec3 direction;              ///< A unit vector on the receiver's axes.
  std::vector<float> samples;  ///< Displacement [m] on the seismogram's grid.
  double begin = 0, end = 0;   ///< The part of that grid which it covers [s].
  std::vector<Window> windows;
};

/// Of one window. All is zero where either trace is silent, but for a waveform's misfit.
struct Measurement {
  double misfit = 0;       ///< With the window's weight.
  double delay = 0;        ///< By cross-correlation, up to half the window [s]; positive if the observation is later.
  double correlation = 0;  ///< At that delay, from -1 to 1.
  double amplitude = 0;    ///< The logarithm of the observation's root mean square over the seismogram's.
};

struct StationMisfit {
  std::vector<Measurement> measurements;    ///< In the order of the observations and their windows.
  std::array<std::vector<float>, 3> force;  ///< As in AdjointSource, on the seismogram's grid.
};

/// `displacement` [m] is on `grid`, along the receiver's axes. Any thread may call it.
StationMisfit measure_misfit(const MisfitRule& rule, const TimeGrid& grid,
                             const std::array<std::vector<float>, 3>& displacement,
                             std::span<const Observation> observations);

}  // namespace lehmann
