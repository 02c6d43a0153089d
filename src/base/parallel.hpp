/// Loops over the threads of one rank.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>

namespace lehmann {

/// Calls `body(i)` for every i below `count`, `grain` at a time, in no fixed order. The first exception that a call
/// throws is thrown again here.
template <class Body>
void parallel_for(std::size_t count, Body&& body, int grain = 64) {
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic, grain)
  for (std::int64_t i = 0; i < static_cast<std::int64_t>(count); ++i) {
    try {
      body(static_cast<std::size_t>(i));
    } catch (...) {
#pragma omp critical(lehmann_parallel_failure)
      if (!failure) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace lehmann
