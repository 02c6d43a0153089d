/// Kernels for source encoding (Tromp & Bachmann 2019, Geophys. J. Int. 218, 2019-2044).
///
/// Each source is a sine with its own whole number of periods in a length L. Once the transients have died away, both
/// fields repeat themselves, and the products of different sources' fields cancel over any time L. The forward field's
/// last L thus meets the adjoint field's, which belongs to the first L of the adjoint sources:
///
///     delta chi = integral from 0 to L of  force(t) . delta s(t + record's length - L) dt
#pragma once

#include <span>
#include <vector>

#include "adjoint/sensitivity.hpp"
#include "wave/time_warp.hpp"

namespace lehmann {

struct SteadyState {
  TimeGrid record;
  double length = 0;     ///< L [s]
  double frequency = 0;  ///< A typical one of the sources [rad/s], or 0 if it is not known.

  /// The adjoint sources act this much later [s] than their times say.
  [[nodiscard]] double delay() const { return record.samples * record.interval - length; }
  /// The adjoint sources at the times when they act. They are continued a little at their start, which the adjoint
  /// field reaches last, so that it is steady throughout the window.
  [[nodiscard]] std::vector<AdjointSource> delayed(std::span<const AdjointSource> sources,
                                                   double shortest_period) const;
};

/// The weights of the products, in the scheme's time. Its edges are smooth, so that frames at any spacing sum it
/// exactly, and its spectrum still has a zero wherever a plain window's has.
class SteadyWindow {
 public:
  /// `latest` is the time [s] of the last product.
  SteadyWindow(const SteadyState& state, double time_step, double shortest_period, double latest);

  [[nodiscard]] double begin() const { return rise_ - reach_; }
  [[nodiscard]] double weight(double time) const;

 private:
  double reach_, fall_, rise_;  ///< Of an edge, and the middles of the two [s].
};

}  // namespace lehmann
