/// The surface on which noise is excited, and the generating field there.
///
/// Noise that is uncorrelated from place to place, with the strength m, the direction n and the autocorrelation S(t),
/// has between the component nu at a main station x0 and any place x the ensemble correlation
///
///     C(x, omega) = S*(omega) integral( m G(x, y) n  (nu . G(x0, y) n)* ) dA(y)
///
/// That is the field of the tractions  m n (n . eta(y, -t)),  where the generating field eta is that of the force
/// nu S(t) at x0. Tromp, Luo, Hanasoge & Peter (2010), Geophys. J. Int. 183, 791-819.
#pragma once

#include <array>
#include <cstdint>
#include <ranges>
#include <vector>

#include "wave/element_sets.hpp"
#include "wave/state_archive.hpp"

namespace lehmann {

namespace kernels {
extern const KernelLibrary noise;
}

/// Arrays on the surface have this many points for each of `Mesh::surface`, xi fastest.
inline constexpr int points_of_face = 25;

/// Where a rank's faces stand among those of the whole surface, which are in the elements' common order.
struct SurfaceShare {
  /// All ranks take part.
  SurfaceShare(const Mesh& mesh, const Communicator& ranks);

  /// `width` values for each face.
  template <class T>
  void archive(StateArchive& state, const std::string& name, std::size_t width,
               const std::function<T*(std::size_t face)>& values_of) const {
    const auto own = std::views::iota(first, first + count) | std::ranges::to<std::vector<int>>();
    state.rows<T>(name, total, width, own, values_of);
  }

  std::size_t first = 0, count, total = 0;
};

struct SurfacePoint {
  Vec3 position;
  double area;  ///< [km²], with the quadrature's weight.
};

std::vector<SurfacePoint> surface_points(const Discretization& problem);
std::vector<int> surface_point_numbers(const Mesh& mesh);

/// The noise at a point of the surface. The direction's length counts too.
struct NoisePoint {
  double strength = 1;
  Vec3 direction;
};

/// Radial everywhere, with the strength 1.
std::vector<NoisePoint> uniform_noise(const Discretization& problem);

/// A face's displacements at one time, to 2e-5 of the largest. It is part of a file's format.
struct FaceFrame {
  float quantum;
  std::array<std::int16_t, 3 * points_of_face + 1> values;  ///< [point][axis]; the last only fills the space.

  static FaceFrame of(std::span<const Float4, points_of_face> displacement);
  [[nodiscard]] Vec3 at(int point) const {
    return quantum * Vec3{1.0 * values[3 * point], 1.0 * values[3 * point + 1], 1.0 * values[3 * point + 2]};
  }
};

/// Frame k is the field after step  first_step + k stride  of a run with this origin and time step [s]. The frames are
/// thus in the scheme's own time (wave/time_warp.hpp). It is part of a file's format.
struct FrameSampling {
  double origin, time_step;
  double unit;  ///< The displacement [m] that a value of 1 stands for.
  std::int64_t first_step, stride, count;
};

/// On this rank's faces.
struct GeneratingField {
  FrameSampling sampling;
  LargeVector<FaceFrame> frames;  ///< [face][frame]
};

/// The time [s] between frames, for sources of this bandwidth [rad/s].
double noise_frame_interval(double bandwidth, double shortest_period);

}  // namespace lehmann
