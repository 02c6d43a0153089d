#include "formats/slices.hpp"

#include <fmt/format.h>

#include <array>
#include <stdexcept>
#include <vector>

#include "io/fortran_records.hpp"

namespace lehmann {
namespace {

std::size_t whole_count(std::size_t values, std::size_t per_item, const std::filesystem::path& file) {
  if (values % per_item != 0) {
    throw std::invalid_argument(
        fmt::format("{} values for {} are not a multiple of {}", values, file.string(), per_item));
  }
  return values / per_item;
}

}  // namespace

int slice_count(const Parameters& parameters) {
  return parameters.integer("NCHUNKS") * parameters.integer("NPROC_XI") * parameters.integer("NPROC_ETA");
}

std::filesystem::path SliceFiles::path(std::string_view name) const {
  return folder / fmt::format("proc{:06}_reg{}_{}.bin", slice, static_cast<int>(region), name);
}

void SliceFiles::write_mesh(std::span<const float> points, std::span<const std::int32_t> point_numbers,
                            double radius) const {
  const std::filesystem::path name = path("solver_data");
  const std::size_t elements = whole_count(point_numbers.size(), slice_points_per_element, name);
  std::vector<float> coordinates(whole_count(points.size(), 3, name));

  OutputFile file(name);
  for (const std::size_t count : {elements, coordinates.size()}) {
    append_record(file, bytes_of(std::array{static_cast<std::int32_t>(count)}));
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (std::size_t i = 0; i < coordinates.size(); ++i)
      coordinates[i] = static_cast<float>(points[3 * i + axis] / radius);
    append_record(file, bytes_of(coordinates));
  }
  std::vector<std::int32_t> from_one(point_numbers.begin(), point_numbers.end());
  for (std::int32_t& number : from_one) ++number;
  append_record(file, bytes_of(from_one));
  file.commit();
}

void SliceFiles::write_values(std::string_view name, std::span<const float> values) const {
  whole_count(values.size(), slice_points_per_face, path(name));
  OutputFile file(path(name));
  append_record(file, bytes_of(values));
  file.commit();
}

}  // namespace lehmann
