/// A field's second derivative in time, from its values at a few steps.
#pragma once

#include "wave/wavefield.hpp"

namespace lehmann {

/// Round-off fills a field with the highest frequencies of the mesh, at some 1e-6 of its size. The scheme's own second
/// difference would raise that to several percent of a long wave's acceleration. This one spans five samples many steps
/// apart instead, and agrees with the scheme's to fourth order. A solid's includes the Coriolis term 2 Omega x v.
class Acceleration {
 public:
  /// For times that are `stride` steps apart, at least 3.
  Acceleration(Device& device, Wavefield& field, int stride);

  /// It needs the field from this many steps before a time to as many after.
  [[nodiscard]] int reach() const { return spacing_ == 1 ? 1 : 2 * spacing_; }
  /// Takes in the field as it stands, `offset` steps of its own after the time. Offsets have to ascend from -reach.
  void take(int offset, bool solids);
  [[nodiscard]] const DeviceBuffer<Float4>& values() const { return values_; }
  /// What the field counts at that offset in its first derivative [1/s]: zero between the samples.
  [[nodiscard]] double weight_in_rate(int offset) const;

 private:
  [[nodiscard]] bool is_sampled(int offset) const { return std::abs(offset) <= reach() && offset % spacing_ == 0; }
  [[nodiscard]] double weight(int order, int offset) const;

  Device& device_;
  Wavefield& field_;
  int spacing_;
  DeviceBuffer<Float4> values_;
};

}  // namespace lehmann
