/// What CUDA and OpenCL share in running the element kernel.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "physics/backend.hpp"

namespace lehmann {

// As a GPU stores them (gpu/compact_storage.h): the records of an element's memory, and of a block of material.
std::size_t memory_records(const ElementKind& kind);
std::size_t material_records(const ElementKind& kind);

class GpuBackend : public Backend {
 public:
  using Backend::Backend;

  std::unique_ptr<ElementForces> prepare(std::vector<ElementSet> sets) final;
  [[nodiscard]] bool is_synchronous() const final { return false; }

  /// Queues gpu/element_kernel.h for this many elements. If `follows_elements`, the last thing queued was another
  /// such kernel, and the two may overlap.
  virtual void run_elements(ElementKind kind, int count, std::span<const KernelArgument> arguments,
                            bool follows_elements) = 0;
};

}  // namespace lehmann
