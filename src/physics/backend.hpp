/// A device that can also sum the elastic forces of spectral elements.
#pragma once

#include <memory>
#include <vector>

#include "base/large_vector.hpp"
#include "physics/kernel_types.hpp"
#include "runtime/device.hpp"

namespace lehmann {

namespace kernels {
extern const KernelLibrary field, adjoint, smoothing;
}

/// What an element kernel is compiled for. Its elements have 5 x 5 x `levels` points, xi fastest.
struct ElementKind {
  Medium medium = ISOTROPIC;
  int levels = 5;
  MemoryPattern pattern = NO_POINTS;

  [[nodiscard]] int memory_points() const {
    return MEMORY_SIDE(pattern) * MEMORY_SIDE(pattern) * (levels - 2 * MEMORY_MARGIN(pattern));
  }
  /// Of an element.
  [[nodiscard]] std::size_t memory_values() const { return std::size_t{1} * memory_points() * MEMORY_VALUES(medium); }
  /// The number of point (i, j, k) among those with memory, or -1.
  [[nodiscard]] int memory_slot(int i, int j, int k) const {
    const int side = MEMORY_SIDE(pattern), inset = (5 - side) / 2, margin = MEMORY_MARGIN(pattern);
    i -= inset, j -= inset;
    const bool inside = i >= 0 && i < side && j >= 0 && j < side && k >= margin && k < levels - margin;
    return inside ? ((k - margin) * side + j) * side + i : -1;
  }
  bool operator==(const ElementKind&) const = default;
};

struct ElementSet : ElementKind {
  std::vector<int> elements;   ///< Their numbers in the mesh, ascending.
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
  /// The memory variables, in the back end's own layout. Zeros are a state of rest.
  virtual std::vector<DeviceBuffer<Float4>*> memory() = 0;
  /// The same in a layout that all back ends share: [element][point with memory][MEMORY_VALUES], for the elements from
  /// `first` on of a set that `Backend::prepare` was given.
  virtual void read_memory(std::size_t set, std::size_t first, std::span<float> values) const = 0;
  virtual void write_memory(std::size_t set, std::size_t first, std::span<const float> values) = 0;
};

class Backend : public Device {
 public:
  using Device::Device;
  virtual std::unique_ptr<ElementForces> prepare(std::vector<ElementSet> sets) = 0;
};

}  // namespace lehmann
