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
  for (std::size_t i = 0; i < values.size(); ++i) padded.at(3 - values.size() + i) = values[i];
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

template <class Real>
FdtdArray handed_over(LargeVector<Real>& values, std::vector<std::size_t> shape) {
  const auto owner = std::make_shared<LargeVector<Real>>(std::move(values));
  return {{owner, owner->data()}, std::move(shape)};
}

template <class Real>
struct WantedVolume {
  fdtd::Statistic statistic;
  fdtd::Field field;
  fdtd::Volume<Real> volume;
};

template <class Real>
std::vector<WantedVolume<Real>> cleared_volumes(const fdtd::Problem& problem) {
  const fdtd::Box grid = problem.model.grid();
  std::vector<WantedVolume<Real>> wanted;
  const auto want = [&](fdtd::Statistic statistic, fdtd::Field field, const fdtd::Box& box) {
    wanted.push_back({statistic, field, fdtd::Volume<Real>(box)});
  };
  for (const fdtd::Field field : fdtd::all_fields) want(fdtd::Statistic::last, field, padded_for(field, grid));
  for (const fdtd::Field field : problem.recording.map_fields) {
    if (problem.recording.keeps_rms) want(fdtd::Statistic::rms, field, grid);
    if (problem.recording.keeps_peaks) want(fdtd::Statistic::peak, field, grid);
  }
  const auto clear = [&](std::size_t n) {
    std::fill(wanted[n].volume.values.begin(), wanted[n].volume.values.end(), 0);
  };
  parallel_for(wanted.size(), clear, 1);
  return wanted;
}

template <class Real>
FdtdArrays solve_as(const FdtdRun& run, const std::function<void(int)>& watch) {
  const fdtd::Problem& problem = run.plan().problem;
  fdtd::Simulation<Real> simulation(run.device(), run.plan());
  // The first touch of this much memory takes longer than filling it, so the host does that while a GPU works.
  auto cleared = std::async(run.device().info().is_gpu ? std::launch::async : std::launch::deferred,
                            cleared_volumes<Real>, std::cref(problem));
  FdtdArrays arrays{.loop_seconds = simulation.run(watch)};

  std::vector<LargeVector<Real>> traces = simulation.take_traces();
  for (std::size_t n = 0; n < traces.size(); ++n) {
    arrays.traces[problem.recording.sensor_fields[n]] =
        handed_over(traces[n], {problem.recording.sensors.size(), problem.sensor_steps().size()});
  }
  LargeVector<Real> snapshots = simulation.take_snapshots();
  const std::size_t nx = problem.model.cells[0], ny = problem.model.cells[1];
  arrays.snapshots = handed_over(snapshots, {problem.snapshot_steps().size(), nx, ny});
  for (auto& [statistic, field, volume] : cleared.get()) {
    const bool is_last = statistic == fdtd::Statistic::last;
    if (is_last && field == fdtd::Field::pressure) {
      simulation.read_dilatation(problem.model.spacing, volume);
    } else {
      simulation.read(statistic, field, volume);
    }
    auto& kind = is_last ? arrays.last : statistic == fdtd::Statistic::rms ? arrays.rms : arrays.peaks;
    kind[field] = handed_over(volume.values, {volume.box.end.begin(), volume.box.end.end()});
  }
  return arrays;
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

FdtdArrays solve_into_arrays(const FdtdRun& run, const std::function<void(int)>& watch) {
  return run.is_single() ? solve_as<float>(run, watch) : solve_as<double>(run, watch);
}

}  // namespace lehmann
