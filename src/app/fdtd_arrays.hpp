/// The finite differences for a caller that has its arguments in memory, and wants its results there: Python.
#pragma once

#include <string>
#include <vector>

#include "app/fdtd_run.hpp"
#include "fdtd/grid.hpp"

namespace lehmann {

/// An array as Python's buffer protocol describes it, with up to three axes of `?BHIiqlfd`. It is read where it lies.
NamedArgument argument_in_memory(const void* data, char format, const hdf5::Shape& shape,
                                 const std::vector<std::ptrdiff_t>& byte_strides);

template <class Real>
struct FdtdArrays {
  /// For each field of the recording, and `last` for all fields.
  std::vector<LargeVector<Real>> traces;
  std::vector<fdtd::Volume<Real>> rms, peaks, last;
  LargeVector<Real> snapshots;
  double loop_seconds = 0;
};

/// The last fields are as BabelViscoFDTD has them: those off the cells' centres are padded with zeros, and the pressure
/// lacks its factor rho c² / h.
template <class Real>
FdtdArrays<Real> solve_into_arrays(const FdtdRun& run, const std::function<void(int)>& watch);

}  // namespace lehmann
