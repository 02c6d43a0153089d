/// Where a rank keeps each value of its slab.
#pragma once

#include "fdtd/problem.hpp"
#include "fdtd/records.hpp"

namespace lehmann::fdtd {

/// A step updates the stresses, and then the velocities.
enum class Half { stresses, velocities };

/// How far a stencil reaches.
inline constexpr int halo_planes = 2;

/// An array covers the slab, filled up to whole tiles, and a halo at both ends of x. Along y and z it needs none: at
/// the grid's ends a stencil has no weight on what it reads from the next row.
struct Layout {
  Box slab, tiled;
  int copies = 1;
  int arrays = ARRAYS;  ///< Those after STRESS_ZZ are left out if no rank needs them.

  /// Throws InputError if an array would have more than 2^31 values.
  Layout(const Model& model, const Communicator& ranks);

  [[nodiscard]] Box stored() const;
  [[nodiscard]] int plane() const { return tiled.size(1) * tiled.size(2); }
  /// From one array to the next. Equal cells of different arrays fall into different sets of a CPU's cache.
  [[nodiscard]] long array_stride() const;
  [[nodiscard]] long copy_stride() const { return arrays * array_stride(); }
  /// Where an array of the first copy has the slab's first cell.
  [[nodiscard]] long start(int array) const { return array * array_stride() + long{halo_planes} * plane(); }
  /// From the slab's first cell.
  [[nodiscard]] int offset(const Index& cell) const { return static_cast<int>(tiled.offset(cell)); }

  /// The arrays of which the other half needs a halo.
  [[nodiscard]] std::vector<int> shared_after(Half half) const;

  /// Whether the field can be anything but zero.
  [[nodiscard]] bool has(Field field) const { return field < Field::xy || field > Field::yz || arrays == ARRAYS; }
  /// The pressure is read as the DILATATION.
  [[nodiscard]] Reading reading(Field field) const;
};

}  // namespace lehmann::fdtd
