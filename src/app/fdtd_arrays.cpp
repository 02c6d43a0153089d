#include "app/fdtd_arrays.hpp"

#include <cstring>
#include <future>
#include <stdexcept>

#include "base/parallel.hpp"
#include "fdtd/simulation.hpp"

namespace lehmann {
namespace {

/// Arrays with fewer axes get leading ones.
template <class T>
std::array<T, 3> three_axes(const std::vector<T>& values, T padding) {
  std::array<T, 3> padded{padding, padding, padding};
  std::copy_backward(values.begin(), values.end(), padded.end());
  return padded;
}

template <class Value>
NamedArgument strided_argument(const void* data, const hdf5::Shape& shape, std::array<std::ptrdiff_t, 3> strides) {
  const auto read = [=](const hdf5::Shape& start, const hdf5::Shape& count, std::span<double> values) {
    const std::array<std::size_t, 3> first = three_axes<std::size_t>(start, 0),
                                     size = three_axes<std::size_t>(count, 1);
    const auto offset = [&](int axis, std::size_t n) {
      return static_cast<std::ptrdiff_t>(first[axis] + n) * strides[axis];
    };
    // One thread takes the rows of one j, which share their cache lines in an array of Fortran's order.
    const auto read_rows = [&](std::size_t j) {
      for (std::size_t i = 0; i < size[0]; ++i) {
        const std::byte* from = static_cast<const std::byte*>(data) + offset(0, i) + offset(1, j) + offset(2, 0);
        for (double& value : values.subspan((i * size[1] + j) * size[2], size[2])) {
          Value stored;
          std::memcpy(&stored, from, sizeof stored);
          value = static_cast<double>(stored);
          from += strides[2];
        }
      }
    };
    parallel_for(size[1], read_rows, 4);
  };
  return {.shape = shape, .read = read};
}

/// One longer along a velocity's own axis, and along all three for a shear stress.
fdtd::Box padded_for(fdtd::Field field, fdtd::Box box) {
  if (fdtd::is_velocity(field)) ++box.end[static_cast<int>(field)];
  return field >= fdtd::Field::xy && field <= fdtd::Field::yz ? box.grown(0, 1) : box;
}

}  // namespace

NamedArgument argument_in_memory(const void* data, char format, const hdf5::Shape& shape,
                                 const std::vector<std::ptrdiff_t>& byte_strides) {
  if (shape.size() > 3) return {.shape = shape, .read = [](const auto&, const auto&, auto) {}};  // to be refused
  const std::array<std::ptrdiff_t, 3> strides = three_axes<std::ptrdiff_t>(byte_strides, 0);
  switch (format) {
    case '?':
    case 'B':
      return strided_argument<std::uint8_t>(data, shape, strides);
    case 'H':
      return strided_argument<std::uint16_t>(data, shape, strides);
    case 'I':
      return strided_argument<std::uint32_t>(data, shape, strides);
    case 'i':
      return strided_argument<std::int32_t>(data, shape, strides);
    case 'l':
    case 'q':
      return strided_argument<std::int64_t>(data, shape, strides);
    case 'f':
      return strided_argument<float>(data, shape, strides);
    case 'd':
      return strided_argument<double>(data, shape, strides);
    default:
      throw std::invalid_argument(std::string("no array of the format ") + format + " can be read");
  }
}

template <class Real>
FdtdArrays<Real> solve_into_arrays(const FdtdRun& run, const std::function<void(int)>& watch) {
  const fdtd::Problem& problem = run.plan().problem;
  const fdtd::Recording& recording = problem.recording;
  fdtd::Simulation<Real> simulation(run.device(), run.plan());

  FdtdArrays<Real> arrays;
  // The first touch of this much memory takes longer than filling it, so the host does that while a GPU works.
  const auto clear_volumes = [&] {
    const fdtd::Box grid = problem.model.grid();
    for (std::size_t n = 0; n < recording.map_fields.size(); ++n) {
      if (recording.keeps_rms) arrays.rms.emplace_back(grid);
      if (recording.keeps_peaks) arrays.peaks.emplace_back(grid);
    }
    for (const fdtd::Field field : fdtd::all_fields) arrays.last.emplace_back(padded_for(field, grid));
    std::vector<std::span<Real>> all;
    for (auto* volumes : {&arrays.rms, &arrays.peaks, &arrays.last}) {
      for (fdtd::Volume<Real>& volume : *volumes) all.emplace_back(volume.values);
    }
    parallel_for(
        all.size(), [&](std::size_t n) { std::memset(all[n].data(), 0, all[n].size_bytes()); }, 1);
  };
  std::future<void> cleared =
      std::async(run.device().info().is_gpu ? std::launch::async : std::launch::deferred, clear_volumes);
  arrays.loop_seconds = simulation.run(watch);
  cleared.get();

  arrays.traces = simulation.take_traces();
  arrays.snapshots = simulation.take_snapshots();
  for (std::size_t n = 0; n < recording.map_fields.size(); ++n) {
    if (recording.keeps_rms) simulation.read(fdtd::Statistic::rms, recording.map_fields[n], arrays.rms[n]);
    if (recording.keeps_peaks) simulation.read(fdtd::Statistic::peak, recording.map_fields[n], arrays.peaks[n]);
  }
  for (const fdtd::Field field : fdtd::all_fields) {
    fdtd::Volume<Real>& volume = arrays.last[static_cast<int>(field)];
    if (field == fdtd::Field::pressure) {
      simulation.read_dilatation(problem.model.spacing, volume);
    } else {
      simulation.read(fdtd::Statistic::last, field, volume);
    }
  }
  return arrays;
}

template FdtdArrays<float> solve_into_arrays(const FdtdRun&, const std::function<void(int)>&);
template FdtdArrays<double> solve_into_arrays(const FdtdRun&, const std::function<void(int)>&);

}  // namespace lehmann
