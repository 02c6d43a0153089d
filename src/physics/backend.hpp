/// A device that can also sum the elastic forces of spectral elements.
#pragma once

#include <memory>
#include <vector>

#include "base/large_vector.hpp"
#include "physics/kernel_types.hpp"
#include "runtime/device.hpp"

namespace lehmann {

/// Which points of an element have memory: `side` by `side` in the middle of each of some levels.
struct MemoryPoints {
  int side = 0, first_level = 0, levels = 0;

  [[nodiscard]] int count() const { return side * side * levels; }
  /// The number of point (i, j, k) among them, or -1.
  [[nodiscard]] int slot(int i, int j, int k) const {
    const int margin = (5 - side) / 2;
    i -= margin, j -= margin, k -= first_level;
    return i < 0 || i >= side || j < 0 || j >= side || k < 0 || k >= levels ? -1 : (k * side + j) * side + i;
  }
  bool operator==(const MemoryPoints&) const = default;
};

/// Elements that one kernel can do. Each has 5 x 5 x `levels` points, xi fastest.
struct ElementSet {
  Medium medium = ISOTROPIC;
  int levels = 5;
  MemoryPoints memory;

  LargeVector<int> points;     ///< [element][point]
  LargeVector<Float4> shapes;  ///< [element][SHAPE_RECORDS]
  /// Each element's block of material. Equal elements share one, which then stays in the cache.
  LargeVector<int> blocks;
  LargeVector<Float4> materials;  ///< [block][level][row][25]
  LargeVector<float> defects;     ///< [block][point with memory]; a fluid has none.

  [[nodiscard]] std::size_t size() const { return blocks.size(); }
};

/// Some elements on a device, with their memory variables.
class ElementForces {
 public:
  virtual ~ElementForces() = default;
  /// Adds the elements' forces to `momentum` and moves their memory on by one step.
  virtual void add(const StepConstants& step, const DeviceBuffer<Float4>& displacement,
                   DeviceBuffer<Float4>& momentum) = 0;
  /// Puts the memory variables back to zero.
  virtual void forget() = 0;
};

class Backend : public Device {
 public:
  using Device::Device;
  virtual std::unique_ptr<ElementForces> prepare(std::vector<ElementSet> sets) = 0;
};

}  // namespace lehmann
