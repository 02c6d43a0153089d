/// A run of the finite differences: its steps, and what it records.
#pragma once

#include <functional>
#include <map>

#include "fdtd/probe.hpp"

namespace lehmann::fdtd {

/// A field's value in every cell. Maps are zero in the absorbing layer, and so is the pressure.
enum class Statistic {
  last,  ///< After the last step.
  rms,   ///< Over the steps from the recording's first on.
  peak   ///< The largest signed value of all steps, and at least 0.
};

/// `Real` is `float` or `double`. Every rank makes the same calls.
template <class Real>
class Simulation {
 public:
  /// It refers to both. Throws DeviceError at once if the device is too small.
  Simulation(Device& device, const Plan& plan);

  /// Tells `watch` the number of steps done, after each. The device is never more than a moment behind that.
  /// Returns the seconds that it took.
  double run(const std::function<void(int)>& watch = {});

  // These give the root the results, once.
  /// For each sensor field, the samples of one sensor after those of another.
  [[nodiscard]] std::vector<LargeVector<Real>> take_traces() { return sensors_.take_traces(); }
  /// The mean normal stress on the plane k = N3 / 2, by snapshot, i and j.
  [[nodiscard]] LargeVector<Real> take_snapshots();

  /// Writes this rank's slab into `to`, whose box contains it. A superposition gives the mean of its copies, but their
  /// sum for maps of the pressure.
  void read(Statistic statistic, Field field, Volume<Real>& to) const;
  /// The sum of dt div v over the steps, times `factor`.
  void read_dilatation(double factor, Volume<Real>& to) const;

 private:
  struct Map {
    DeviceBuffer<Real> squares, peaks;
  };

  void take_step(int step);
  void add_to_maps(Half half, int step);
  /// Calls `use(values, their place in to)` for each row of the cells `wanted`. `from` has the planes from
  /// `wanted`'s first one on, at `start`.
  template <class Use>
  void download_rows(const DeviceBuffer<Real>& from, long start, const Box& wanted, Volume<Real>& to, Use use) const;
  void read_last(Field field, Real factor, const Box& wanted, Volume<Real>& to) const;
  /// Clears the slab, unless all of it will be `written`.
  void clear_unless_all(const Box& written, Volume<Real>& to) const;

  const Plan& plan_;
  Wavefield<Real> wavefield_;
  std::map<Field, Map> maps_;
  std::vector<Index> snapshot_cells_;
  Probe<Real> sensors_, snapshots_;
  std::span<Real> staging_;
};

}  // namespace lehmann::fdtd
