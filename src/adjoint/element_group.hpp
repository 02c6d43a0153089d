/// Elements on a device, as the kernels that sum products take them.
#pragma once

#include <vector>

#include "wave/element_sets.hpp"

namespace lehmann {

struct ElementGroup {
  /// `members` are at least one, and have the same number of levels.
  ElementGroup(Device& device, const Discretization& problem, std::vector<int> members);

  /// The vertical lines of points.
  [[nodiscard]] int lines() const { return 25 * static_cast<int>(elements.size()); }

  std::vector<int> elements;
  int levels;
  DeviceBuffer<float> basis;  ///< The points and the derivative matrix across, then the same upward.
  DeviceBuffer<int> points;
  DeviceBuffer<Float4> shapes;
};

}  // namespace lehmann
