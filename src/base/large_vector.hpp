/// A vector for arrays that grow with the mesh.
#pragma once

#include <sys/mman.h>

#include <cstdlib>
#include <new>
#include <vector>

namespace lehmann {

/// Leaves new elements uninitialised, so that the threads that fill an array are the first to touch its pages, and
/// asks for huge pages. Page faults would otherwise cost more than building the mesh.
template <class T>
struct LargeAllocator {
  using value_type = T;

  LargeAllocator() = default;
  template <class U>
  explicit LargeAllocator(const LargeAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) {
    constexpr std::size_t cache_line = 64, huge_page = std::size_t{1} << 21;
    const std::size_t bytes = count * sizeof(T), alignment = bytes < huge_page ? cache_line : huge_page;
    void* memory = nullptr;
    if (posix_memalign(&memory, alignment, bytes) != 0) throw std::bad_alloc();
    if (alignment == huge_page) madvise(memory, bytes, MADV_HUGEPAGE);
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, std::size_t /*count*/) { std::free(memory); }

  template <class U>
  void construct(U* place) {
    new (place) U;
  }
  bool operator==(const LargeAllocator&) const = default;
};

template <class T>
using LargeVector = std::vector<T, LargeAllocator<T>>;

}  // namespace lehmann
