/// Some fields at some cells, sample after sample: sensors, or the plane of the snapshots.
#pragma once

#include <span>
#include <vector>

#include "fdtd/wavefield.hpp"

namespace lehmann::fdtd {

template <class Real>
class Probe {
 public:
  /// Every rank gives all cells, and reads those of its slab. It refers to the wavefield and the cells.
  Probe(const Wavefield<Real>& wavefield, std::span<const Index> cells, std::vector<Field> fields,
        std::vector<int> steps);

  /// Takes a sample if one is due after this step.
  void observe(int step);
  /// After the last: for each field, the samples of one cell after those of another. Every rank takes part, and the
  /// root gets them.
  [[nodiscard]] std::vector<LargeVector<Real>> take_traces();

 private:
  [[nodiscard]] std::vector<std::size_t> cells_of_rank(int rank) const;
  void hand_over();

  const Wavefield<Real>& wavefield_;
  std::span<const Index> cells_;
  std::vector<Field> fields_;
  std::vector<int> steps_;
  std::vector<std::size_t> own_;  ///< Places in `cells_`.
  DeviceBuffer<int> offsets_;
  DeviceBuffer<Real> batch_;  ///< By sample, field and cell.
  LargeVector<Real> batch_on_host_;
  std::size_t taken_ = 0, handed_over_ = 0;
  std::vector<LargeVector<Real>> traces_;  ///< Of all cells on the root, and of its own on another rank.
};

/// What turns the DILATATION into the pressure, for each material.
std::vector<double> pressure_factors(const Problem& problem);

}  // namespace lehmann::fdtd
