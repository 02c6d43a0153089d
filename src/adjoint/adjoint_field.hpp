/// The field that a misfit's adjoint sources excite, stepped from the end of the record towards its start.
#pragma once

#include <span>

#include "adjoint/sensitivity.hpp"
#include "wave/source_term.hpp"
#include "wave/wavefield.hpp"

namespace lehmann {

/// It counts the forward run's steps, downwards from `warp.last_step()`. All ranks have to make the same calls.
class AdjointField {
 public:
  /// Puts `field` at rest on a planet that turns the other way. The sources act down to `first_step`. A rank needs only
  /// those that lie in its elements, and ignores the others, as all do those outside the mesh.
  AdjointField(Device& device, Wavefield& field, const Discretization& problem, const Communicator& ranks,
               const TimeWarp& warp, int first_step, std::span<const AdjointSource> sources);

  /// The sources are divided by this, and so the field is too.
  [[nodiscard]] double scale() const { return scale_; }
  /// From this step to the one before it.
  void retreat(int step) {
    field_.advance([&](DeviceBuffer<Float4>& momentum) { source_term_.add(-step, momentum); });
  }

 private:
  Wavefield& field_;
  double scale_;
  SourceTerm source_term_;
};

}  // namespace lehmann
