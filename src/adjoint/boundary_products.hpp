/// The kernels of the relief of discontinuities: their time integrals on the device, and what they mean.
///
/// With B the mutual energy of the forward field s and the adjoint field t,  delta chi = -integral(delta B dt).  Where
/// a discontinuity rises by h, and each side keeps the medium that it has there, B grows by  integral(h G dA).
///
/// Between two solids, a thin sheet of the lower one replaces the upper one. Its energy density W has the contrast of
/// the media, and one field from each side:
///
///     G = [rho] t''.s + [W](s below, t above) / 2 + [W](s above, t below) / 2
///
/// That equals the usual difference of two terms, one for each side (Dahlen 2005, Geophys. J. Int. 162, 525-540), but
/// it does not magnify the errors of the strains where the contrast is weak.
///
/// Between a fluid and a solid, with p and q the second derivatives of the two potentials, and n out of the fluid,
///
///     G n.up = rho0 div(p t + q s) + rho0 g d(s_n t_n dA) / (dr dA)
///              - mass p q - mobility grad(p).(fluid's t) - rho t''.s - W(s, t)
///
/// (wave/point_media.hpp). This is stationary in the derivatives along n, which are the least accurate.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "adjoint/element_group.hpp"
#include "adjoint/forward_frames.hpp"
#include "adjoint/relaxation_filter.hpp"
#include "adjoint/sensitivity.hpp"
#include "wave/state_archive.hpp"

namespace lehmann {

/// The layers, from the top, whose bottom is a discontinuity of the reference model. The mesh's own bottom is none.
std::vector<int> discontinuities(const Lattice& lattice, const RadialModel& reference);

class BoundaryProducts {
 public:
  /// Of all `discontinuities`. `problem` has to outlive it. All ranks have to make the same calls.
  BoundaryProducts(Device& device, const Discretization& problem, const RelaxationFilter& filter,
                   const Communicator& ranks);

  void clear();
  /// `filtered` is the adjoint field as `Products` filters it.
  void add_strains(const DeviceBuffer<Float4>& adjoint, const DeviceBuffer<Float4>& filtered,
                   const ForwardFrame& frame);
  void add_inertia(const DeviceBuffer<Float4>& adjoint_acceleration, const ForwardFrame& frame);
  void archive(StateArchive& state);

  /// `inertia` is the sum of the adjoint acceleration times the frames at each point, and `unit` turns all sums into
  /// the misfit's units.
  [[nodiscard]] std::vector<BoundarySensitivity> sensitivity(std::span<const float> inertia, double unit) const;

 private:
  /// This rank's part of one discontinuity. Its faces are those of `upper`, and then any that only `lower` has: a
  /// rank's elements may end between two solids, though not at a fluid. A side without elements is empty.
  struct Boundary {
    std::optional<ElementGroup> lower, upper;
    int fluid_side = 0;  ///< 1 if the lower side is fluid, -1 if the upper one is, and 0 between two solids.
    DeviceBuffer<int> lower_faces;
    DeviceBuffer<Float4> media, lower_strains;
    DeviceBuffer<float> sums;
    std::vector<float> density_jumps;    ///< Between two solids, at each point of the faces.
    std::unique_ptr<HaloExchange> halo;  ///< Brings the lower strains of faces that two ranks share.
  };
  void add_boundary(int layer, const RelaxationFilter& filter, const Communicator& ranks);
  void add_welded(Boundary& boundary, const DeviceBuffer<Float4>& adjoint, const DeviceBuffer<Float4>& filtered,
                  const ForwardFrame& frame);
  void add_slipping(Boundary& boundary, bool of_acceleration, const DeviceBuffer<Float4>& adjoint,
                    const DeviceBuffer<Float4>& filtered, const ForwardFrame& frame);

  Device& device_;
  const Discretization& problem_;
  int is_filtered_;
  float remainder_;
  std::vector<Boundary> boundaries_;
};

}  // namespace lehmann
