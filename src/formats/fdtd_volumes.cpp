#include "formats/fdtd_volumes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/parallel.hpp"

namespace lehmann {
namespace {

using fdtd::Box;
using fdtd::Index;

hdf5::Shape extents_of(const Box& box) {
  return {static_cast<std::size_t>(box.size(0)), static_cast<std::size_t>(box.size(1)),
          static_cast<std::size_t>(box.size(2))};
}

auto whole_up_to(std::size_t highest) {
  return [most = static_cast<double>(highest)](double value) {
    return value >= 0 && value <= most && value == static_cast<double>(static_cast<std::int64_t>(value));
  };
}

template <class T>
std::vector<T> joined_planes(const std::vector<std::vector<T>>& planes) {
  std::vector<T> all;
  for (const std::vector<T>& plane : planes) all.append_range(plane);
  return all;
}

}  // namespace

bool VolumeReader::check_shape(const std::string& name) {
  const std::string what = "a volume of MaterialMap's shape, " + shape_text(extents_of(grid_));
  const NamedArgument* argument = arguments_.array(name, 3, what);
  if (argument == nullptr) return false;
  if (argument->shape == extents_of(grid_)) return true;
  arguments_.error(fmt::format("{} has the shape {}", name, shape_text(argument->shape)), what);
  return false;
}

/// Calls `use(plane, values)` for each plane of the box, on many threads, until a value is not allowed.
template <class IsAllowed, class Use>
void VolumeReader::scan(const std::string& name, const Box& wanted, IsAllowed is_allowed, const std::string& allowed,
                        Use use) {
  const NamedArgument& argument = arguments_.given.at(name);
  const int together = fdtd::rounded_up(16, static_cast<int>(argument.rows_together));
  for (int first = wanted.first[0] / together * together; first < wanted.end[0]; first += together) {
    const Box box = batch_.box = wanted.planes(first, first + together);
    batch_.values.resize(box.cells());
    argument.read({box.first.begin(), box.first.end()}, extents_of(box), batch_.values);
    std::vector<std::size_t> faults(box.size(0), box.cells());
    const auto take_plane = [&](std::size_t n) {
      const int i = box.first[0] + static_cast<int>(n);
      const Box plane = box.planes(i, i + 1);
      const std::span<const double> values(&batch_[plane.first], plane.cells());
      const auto fault = std::find_if_not(values.begin(), values.end(), is_allowed);
      if (fault == values.end()) return use(plane, values);
      faults[n] = &*fault - batch_.values.data();
    };
    parallel_for(faults.size(), take_plane, 1);
    if (const std::size_t fault = *std::ranges::min_element(faults); fault < box.cells()) {
      return arguments_.error(
          fmt::format("{}[{}] = {} is out of range", name, fmt::join(box.cell_at(fault), ", "), batch_.values[fault]),
          allowed);
    }
  }
}

template <class T, class IsAllowed>
fdtd::Volume<T> VolumeReader::kept(const std::string& name, const Box& wanted, IsAllowed is_allowed,
                                   const std::string& allowed) {
  fdtd::Volume<T> volume(wanted);
  scan(name, wanted, is_allowed, allowed, [&](const Box& plane, std::span<const double> values) {
    std::copy(values.begin(), values.end(), &volume[plane.first]);
  });
  return volume;
}

fdtd::Volume<fdtd::Label> VolumeReader::labels(const Box& wanted, std::size_t materials) {
  return kept<fdtd::Label>("MaterialMap", wanted, whole_up_to(materials - 1),
                           fmt::format("a row of MaterialProperties, from 0 to {}", materials - 1));
}

fdtd::Volume<std::uint8_t> VolumeReader::reflectors(const Box& wanted) {
  return kept<std::uint8_t>("ReflectorMask", wanted, whole_up_to(1), "0 or 1");
}

fdtd::Volume<double> VolumeReader::fractions() {
  return kept<double>("SPP_VolumeFraction", grid_, [](double value) { return value >= 0 && value <= 1; }, "0 to 1");
}

std::vector<fdtd::CellSource> VolumeReader::sources(std::size_t functions, const std::vector<std::string>& weights) {
  std::vector<std::vector<fdtd::CellSource>> planes(grid_.size(0));
  scan("SourceMap", grid_, whole_up_to(functions),
       fmt::format("0, or a row of SourceFunctions from 1 to {}", functions),
       [&](const Box& plane, std::span<const double> values) {
         for (std::size_t n = 0; n < values.size(); ++n) {
           if (values[n] == 0) continue;
           planes[plane.first[0]].push_back({plane.cell_at(n), static_cast<int>(values[n]) - 1, {1, 1, 1}});
         }
       });
  std::vector<fdtd::CellSource> found = joined_planes(planes);
  for (std::size_t which = 0; which < weights.size() && !found.empty(); ++which) weigh(found, weights[which], which);
  return found;
}

/// Only the box round the sources is read. What lies in it between them may be anything.
void VolumeReader::weigh(std::span<fdtd::CellSource> sources, const std::string& name, std::size_t which) {
  Box round{sources[0].cell, sources[0].cell};
  for (const fdtd::CellSource& source : sources) {
    for (int axis = 0; axis < 3; ++axis) {
      round.first[axis] = std::min(round.first[axis], source.cell[axis]);
      round.end[axis] = std::max(round.end[axis], source.cell[axis] + 1);
    }
  }
  scan(
      name, round, [](double) { return true; }, {},
      [&](const Box& plane, std::span<const double> values) {
        auto source =
            std::ranges::partition_point(sources, [&](const auto& other) { return other.cell[0] < plane.first[0]; });
        for (; source != sources.end() && plane.contains(source->cell); ++source) {
          source->weights.at(which) = values[plane.offset(source->cell)];
        }
      });
  for (const fdtd::CellSource& source : sources) {
    if (std::isfinite(source.weights.at(which))) continue;
    return arguments_.error(fmt::format("{}[{}] = {}", name, fmt::join(source.cell, ", "), source.weights.at(which)),
                            "a finite number at every source");
  }
}

std::vector<Index> VolumeReader::sensors() {
  std::vector<std::vector<Index>> planes(grid_.size(0));
  scan(
      "SensorMap", grid_, [](double value) { return std::isfinite(value); }, "a number, which is positive at a sensor",
      [&](const Box& plane, std::span<const double> values) {
        for (std::size_t n = 0; n < values.size(); ++n) {
          if (values[n] > 0) planes[plane.first[0]].push_back(plane.cell_at(n));
        }
      });
  // A counting sort by (k, j), since every cell may be a sensor.
  const std::vector<Index> found = joined_planes(planes);
  const auto line_of = [&](const Index& cell) { return static_cast<std::size_t>(cell[2]) * grid_.size(1) + cell[1]; };
  std::vector<std::size_t> starts(grid_.cells() / grid_.size(0));
  for (const Index& cell : found) ++starts[line_of(cell)];
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::size_t{0});
  std::vector<Index> sorted(found.size());
  for (const Index& cell : found) sorted[starts[line_of(cell)]++] = cell;
  return sorted;
}

}  // namespace lehmann
