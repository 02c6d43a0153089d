/// Removes the error of the time scheme, so that the step can be as long as stability allows.
///
/// With step dt, leapfrog responds at frequency w as the true system does at  (2 / dt) sin(w dt / 2).  So each source's
/// spectrum is moved to the scheme's frequencies before the run, and each seismogram's is moved back after it. Koene,
/// Robertsson, Broggini & Andersson (2018), Geophys. J. Int. 213, 169-193.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "base/resampler.hpp"
#include "wave/problem.hpp"

namespace lehmann {

/// A function at the steps from `first` on. It is zero before them, and keeps its last value after them.
struct History {
  int first = 0;
  std::vector<float> values;

  [[nodiscard]] int last() const { return first + static_cast<int>(values.size()) - 1; }
  [[nodiscard]] float at(int step) const {
    return step < first || values.empty() ? 0 : values[std::min(step, last()) - first];
  }
};

/// Step n, which may be negative, is at origin + n dt. Sources keep all periods down to half the shortest one of the
/// mesh, and lose those under a sixth of it, which would only alias.
class TimeWarp {
 public:
  /// The warp needs a step of at most this part of the shortest period.
  static constexpr double longest_step = 1.0 / 30;
  /// In cycles per shortest period: sources are whole up to the first and gone at the second.
  static constexpr double source_pass = 2, source_stop = 6;

  /// The shift in time grows with the distance from `origin` [s], which is thus best where the sources start.
  TimeWarp(double time_step, double shortest_period, double origin, const TimeGrid& output);

  [[nodiscard]] double time(int step) const { return origin_ + step * time_step_; }
  /// Receivers are sampled at every so many steps.
  [[nodiscard]] int record_stride() const { return record_stride_; }
  /// The run has to go on to here, a little past the output, where the record is tapered.
  [[nodiscard]] int last_step() const { return last_step_; }

  [[nodiscard]] History warp_source(const TimeFunction& function) const;

  /// The transpose of `Unwarp`, in reversed time: the adjoint source of a misfit, at minus the steps from `first_step`
  /// to the last. It keeps what the mesh resolves, up to `adjoint_pass` cycles in the shortest period.
  [[nodiscard]] History warp_adjoint_source(const TimeGrid& grid, std::span<const float> force, int first_step) const;
  static constexpr double adjoint_pass = 1.25, adjoint_stop = 2.5;

  /// Turns records that start at a step into seismograms on the output grid.
  class Unwarp {
   public:
    Unwarp(const TimeWarp& warp, int first_step, int samples);
    [[nodiscard]] std::vector<float> operator()(std::vector<double> record) const;

   private:
    Resampler resampler_;
  };

 private:
  [[nodiscard]] double true_frequency(double omega) const { return 2 / time_step_ * std::sin(omega * time_step_ / 2); }
  [[nodiscard]] double scheme_frequency(double omega) const {
    return 2 / time_step_ * std::asin(omega * time_step_ / 2);
  }
  [[nodiscard]] Resampler::Mapping to_true_frequencies() const;

  double time_step_, shortest_period_, origin_;
  TimeGrid output_;
  int record_stride_, last_step_;
};

}  // namespace lehmann
