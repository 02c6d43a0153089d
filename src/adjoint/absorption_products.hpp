/// The part of the kernels that comes from the absorbing faces, whose impedance follows the model.
#pragma once

#include <vector>

#include "adjoint/forward_frames.hpp"
#include "adjoint/sensitivity.hpp"

namespace lehmann {

/// With Z the impedance of wave/faces.hpp, and v the adjoint field's rate in its own time,
///
///     delta chi = -integral(v . delta Z . forward dA dt).
///
/// That is a density on the face. Its points take it divided by the volume that they stand for.
class AbsorptionProducts {
 public:
  AbsorptionProducts(Device& device, const Discretization& problem);

  void clear() { sums_.zero(); }
  /// The adjoint field's rate is the sum of its values at a few steps, each by its `weight` [1/s].
  void add(const DeviceBuffer<Float4>& adjoint, double weight, const ForwardFrame& frame);
  void archive(StateArchive& state);
  void add_to(Sensitivity& result, double unit) const;

 private:
  static constexpr std::size_t width = 2UL * 125;  ///< A normal and a tangential sum for each point.

  Device& device_;
  const Discretization& problem_;
  std::vector<int> elements_;  ///< Those that have such a face, ascending.
  /// Of each of their points on one: its number in the mesh, its place among the sums, and the areas of up to three
  /// faces that meet there.
  DeviceBuffer<int> points_, places_;
  DeviceBuffer<Float4> areas_;
  DeviceBuffer<float> sums_;
};

}  // namespace lehmann
