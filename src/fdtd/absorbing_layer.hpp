/// The perfectly matched layer. It stretches its axis by
///
///     s = 1 + damping / (shift + i omega),      damping = 3 c ln(1 / R) / (2 L) (depth / L)²
///
///     c  the table's largest P speed      R  the reflection that is aimed at      L  the layer's thickness
///
/// A fluid needs no more than that, with no shift. Solids guide waves whose energy runs against their crests, which a
/// matched layer amplifies (Bécache, Fauqueux & Joly 2003, J. Comput. Phys. 188, 399-433). A shift stops that in soft
/// strata and along a free surface. Plates and rods in a fluid also need plain friction, as in the multiaxial layer of
/// Meza-Fajardo & Papageorgiou (2008), BSSA 98, 1811-1836. It spoils the match, so only the sides with them get it.
#pragma once

#include "fdtd/medium.hpp"

namespace lehmann::fdtd {

class AbsorbingLayer {
 public:
  /// [1/s]
  struct Rates {
    double damping = 0, shift = 0, friction = 0;
  };

  /// Looks at what the layer holds. Every rank takes part.
  AbsorbingLayer(const Medium& medium, const Communicator& ranks);

  /// `x` is in cells along the axis.
  [[nodiscard]] Rates rates_at(int axis, double x) const;

 private:
  const Model& model_;
  double deepest_damping_;
  bool has_solid_ = false;
  std::array<bool, 6> has_plates_{};  ///< At the low and the high end of each axis.
};

}  // namespace lehmann::fdtd
