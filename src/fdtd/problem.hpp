/// What a run of the finite differences is asked to do. Whoever fills it in has checked it.
#pragma once

#include <cstdint>
#include <vector>

#include "base/communicator.hpp"
#include "fdtd/grid.hpp"
#include "fdtd/material.hpp"

namespace lehmann::fdtd {

/// Velocities [m/s] lie on the cell's upper faces and shear stresses [Pa] on its upper edges. Tension is positive. The
/// pressure is rho c² times the volume's relative growth: minus the acoustic pressure, in a lossless fluid.
enum class Field { vx, vy, vz, xx, yy, zz, xy, xz, yz, pressure };

inline constexpr std::array all_fields{Field::vx, Field::vy, Field::vz, Field::xx, Field::yy,
                                       Field::zz, Field::xy, Field::xz, Field::yz, Field::pressure};

constexpr bool is_velocity(Field field) { return field <= Field::vz; }

/// A row of the table of materials.
using Label = std::int32_t;

struct Boundary {
  int thickness = 12;        ///< Of the absorbing layer, which lies inside the grid [cells].
  double reflection = 1e-5;  ///< What a continuous layer would send back at normal incidence.
  /// Whether the materials at the layer's inner faces go on through it. Otherwise it is material 0 without loss.
  bool extends_materials = false;
  /// Whether the upper face of the last cells along z is free of traction, and has no layer.
  bool has_free_surface = false;
};

/// The grid and what fills it. Its volumes need to cover only `cells_needed`.
struct Model {
  Index cells{};
  double spacing = 0;    ///< [m]
  double frequency = 0;  ///< At which the materials are given [Hz].
  std::vector<Material> materials;
  Volume<Label> labels;
  std::vector<Volume<Label>> copies;  ///< Of a superposition. If there are any, they are run instead of `labels`.
  Volume<std::uint8_t> reflectors;    ///< Not zero where all fields stay zero. It may be empty.
  Boundary boundary;

  [[nodiscard]] Box grid() const { return {{}, cells}; }
  /// The cells outside the absorbing layer.
  [[nodiscard]] Box interior() const;
  [[nodiscard]] int copy_count() const { return std::max(1, static_cast<int>(copies.size())); }

  // Ranks share the grid in slabs along x.
  [[nodiscard]] int most_ranks() const;
  [[nodiscard]] Box slab(int rank, int ranks) const;
  [[nodiscard]] Box slab(const Communicator& ranks) const { return slab(ranks.rank(), ranks.size()); }
  [[nodiscard]] Box cells_needed(const Communicator& ranks) const;
};

/// At step n it takes weight x sample n of its function.
struct CellSource {
  Index cell;
  int function;
  std::array<double, 3> weights;  ///< For vx, vy and vz, or the first for all normal stresses.
};

/// Its function is the rate of the moment over the tensor [1/s], at the times of the velocities.
struct MomentSource {
  std::array<double, 3> position;  ///< In cells: whole numbers are their centres.
  int function;
  std::array<double, 6> tensor;  ///< xx, yy, zz, xy, xz, yz [N m]
};

/// Those in the absorbing layer or in a reflector do nothing, and all of them end with their samples.
struct Sources {
  bool drives_stress = false;  ///< What the cell sources act on: the normal stresses, or the velocities.
  bool overwrites = false;     ///< Whether they set it, or add to it.
  std::vector<CellSource> cells;
  std::vector<MomentSource> moments;
  int samples = 0;
  LargeVector<double> functions;  ///< One after another.
};

struct Recording {
  std::vector<Index> sensors;
  std::vector<Field> sensor_fields, map_fields;
  int first_step = 0;  ///< Of the sensors and the RMS.
  int every = 1;       ///< Steps from one sample to the next.
  bool keeps_rms = false, keeps_peaks = false;
  double snapshot_interval = 0;  ///< [s]; 0 for none.
};

/// The size of a GPU's launches, where it is not left to the solver. It does not change the results.
struct Launch {
  int threads = 0, groups = 0;
};

struct Problem {
  Model model;
  double time_step = 0;  ///< After step n the velocities are those at n times this [s].
  int steps = 0;
  Sources sources;
  Recording recording;
  Launch launch;

  [[nodiscard]] std::vector<int> sensor_steps() const;
  /// The first step of each interval but the first.
  [[nodiscard]] std::vector<int> snapshot_steps() const;
  [[nodiscard]] std::vector<double> times_of(const std::vector<int>& some_steps) const;
};

}  // namespace lehmann::fdtd
