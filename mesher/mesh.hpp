/// One rank's part of the mesh: its elements, the numbers of their points, its boundaries and its halo.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/large_vector.hpp"
#include "mesher/lattice.hpp"
#include "mesher/partition.hpp"
#include "runtime/halo.hpp"

namespace lehmann {

/// Side 2 d is the low end of reference direction d, and 2 d + 1 the high end.
struct Face {
  int element, side;
};

/// The two elements on a boundary between fluid and solid. The bottom of the upper one lies on the top of the lower
/// one, point for point.
struct Contact {
  int upper, lower;
};

/// The points of the *rim* need more than the elements' forces: those shared with another rank, those where fluid
/// meets solid, and those on the surface or the cut faces if these carry a condition.
struct RimChoice {
  bool surface = false, cuts = false;
};

/// Points are numbered in four runs: solid rim, fluid rim, the other solid points, the other fluid points. A place
/// on a fluid's boundary has one point in each medium.
struct PointRuns {
  int solid_rim_end = 0, rim_end = 0, solid_end = 0, end = 0;

  /// The first point and the count of each run of one medium.
  [[nodiscard]] std::array<std::array<int, 2>, 2> of_medium(bool fluid) const {
    if (fluid) return {{{solid_rim_end, rim_end - solid_rim_end}, {solid_end, end - solid_end}}};
    return {{{0, solid_rim_end}, {rim_end, solid_end - rim_end}}};
  }
};

class Mesh {
 public:
  /// Builds one rank's part, without any communication.
  Mesh(const MeshSpec& spec, const EarthModel& earth, RimChoice rim = {}, int rank = 0, int ranks = 1);

  Lattice lattice;
  Partition partition;
  PointRuns runs;
  std::vector<Face> surface, cuts;
  std::vector<Contact> contacts;
  std::vector<Neighbour> neighbours;
  /// For each element, whether it has a point that another rank has too.
  std::vector<std::uint8_t> touches_halo;

  [[nodiscard]] std::size_t size() const { return partition.elements.size(); }
  [[nodiscard]] const Element& element(std::size_t index) const { return partition.elements[index]; }
  [[nodiscard]] const Layer& layer_of(std::size_t index) const { return lattice.layers()[element(index).layer]; }
  /// The numbers of an element's points, xi fastest and zeta slowest.
  [[nodiscard]] std::span<const int> points(std::size_t index) const {
    return {&numbers_[starts_[index]], starts_[index + 1] - starts_[index]};
  }

 private:
  friend class PointNumbering;
  LargeVector<int> numbers_;
  std::vector<std::size_t> starts_;
};

}  // namespace lehmann
