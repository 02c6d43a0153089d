/// The finite differences for a caller that has its arguments in memory, and wants its results there: Python.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "app/fdtd_run.hpp"

namespace lehmann {

/// An array as Python's buffer protocol describes it, with up to three axes of `?BHIiqlfd`. It is read where it lies.
NamedArgument argument_in_memory(const void* data, char format, const hdf5::Shape& shape,
                                 const std::vector<std::ptrdiff_t>& byte_strides);

/// Values of the run's precision, in C's order.
struct FdtdArray {
  std::shared_ptr<void> values;
  std::vector<std::size_t> shape;
};

struct FdtdArrays {
  std::map<fdtd::Field, FdtdArray> traces, rms, peaks, last;
  FdtdArray snapshots;
  double loop_seconds = 0;
};

/// The last fields are as BabelViscoFDTD has them: those off the cells' centres are padded with zeros, and the pressure
/// lacks its factor rho c² / h.
FdtdArrays solve_into_arrays(const FdtdRun& run, const std::function<void(int)>& watch);

}  // namespace lehmann
