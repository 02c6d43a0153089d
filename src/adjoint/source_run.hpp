/// An adjoint run that gives a misfit's derivatives by the sources, without any forward field.
///
/// By reciprocity, a change of the sources' force density f changes the misfit by
///
///     delta chi = integral(s' . delta f  dV dt)
///
/// where s' is the adjoint field at the same time. Here the integrals are the solver's own sums over points and steps,
/// so the result is the derivative of the misfit that the solver computes. Kim, Liu & Tromp (2011), Geophys. J. Int.
/// 186, 264-278.
#pragma once

#include <functional>
#include <span>

#include "adjoint/load_sampler.hpp"
#include "adjoint/sensitivity.hpp"
#include "wave/checkpoints.hpp"
#include "wave/simulation.hpp"

namespace lehmann {

/// The derivatives by one source. The axes are north, east and up.
struct SourceSensitivity {
  /// Per N m, in the order of `Seismogram::strain`. A component off the diagonal changes on both sides of it.
  std::array<double, 6> moment{};
  /// Per km, at the planet's mean radius less the depth. A source that moves sideways keeps its depth below the
  /// surface, and its components on the local axes.
  Vec3 position;
  double delay = 0;  ///< Per s.
  double shape = 0;  ///< By the parameter of the time function whose slope was given.
  /// The adjoint field at the source, in forward time, on the forward run's grid and in units of `field_unit`.
  Seismogram field;
  double field_unit = 0;  ///< For adjoint sources that are taken to be in N.
};

/// All ranks have to make the same calls. What it is constructed with has to outlive it.
class SourceRun {
 public:
  /// `forward` is a simulation of `sources` on `field`, with its seismograms on `grid`. It only lends its time warp.
  SourceRun(Device& device, Wavefield& field, const Simulation& forward, const Discretization& problem,
            const Communicator& ranks, std::span<const Source> sources, const TimeGrid& grid);

  [[nodiscard]] int steps() const { return (samples_ - 1) * warp_.record_stride(); }
  /// Runs the adjoint field, once. `progress` gets the steps done so far. Throws Instability.
  void run(std::span<const AdjointSource> adjoint_sources, const std::function<void(int)>& progress = {},
           Checkpoints& checkpoints = Checkpoints::none());

  /// After the run; every rank gets it. `slope` is the derivative of the source's time function by any parameter.
  [[nodiscard]] SourceSensitivity sensitivity(std::size_t source, const TimeFunction& slope) const;

 private:
  using Record = std::vector<double>;

  [[nodiscard]] int first_step() const { return warp_.last_step() - steps(); }
  /// Those of a source's loads, in forward time and summed over the ranks.
  [[nodiscard]] std::vector<Record> records_of(std::size_t source) const;
  /// The change of the misfit by a load with this record, if it acts with this history.
  [[nodiscard]] double response(const Record& record, const History& history) const;
  [[nodiscard]] std::vector<float> trace(const Record& record) const;

  Device& device_;
  Wavefield& field_;
  const Discretization& problem_;
  Communicator ranks_;
  std::span<const Source> sources_;
  const TimeWarp& warp_;
  int fade_samples_, samples_;
  LoadSampler sampler_;
  TimeWarp::Unwarp unwarp_;
  double field_unit_ = 0;  ///< [m]
};

}  // namespace lehmann
