#include "formats/noise_distribution.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "fields/nearest_direction.hpp"
#include "formats/kernel_output.hpp"
#include "formats/slice_share.hpp"
#include "io/fortran_records.hpp"
#include "io/shared_file.hpp"
#include "io/text.hpp"

namespace lehmann {
namespace {

constexpr std::array<std::string_view, 4> distribution_names{"mask_noise", "normal_x_noise", "normal_y_noise",
                                                             "normal_z_noise"};
constexpr std::size_t longest_distribution_file = std::size_t{1} << 31;
/// There is no noise further than this from all the points that are given.
constexpr double distribution_reach = 2 * degree;

/// The records of a file of finite floats, which has to have `count` of them, all equally long.
std::vector<std::vector<float>> read_float_records(const std::filesystem::path& path, std::size_t count) {
  const std::string bytes = read_file(path, longest_distribution_file);
  const std::vector<std::string_view> records = split_records(bytes, path.string());
  std::vector<std::vector<float>> lists;
  for (const std::string_view record : records) {
    if (record.size() != records.front().size() || record.size() % sizeof(float) != 0) break;
    std::vector<float>& values = lists.emplace_back(record.size() / sizeof(float));
    std::ranges::copy(record, reinterpret_cast<char*>(values.data()));
    const auto bad = std::ranges::find_if(values, [](float value) { return !std::isfinite(value); });
    if (bad == values.end()) continue;
    throw InputError({path.string()},
                     fmt::format("value {} of record {} is {}", bad - values.begin() + 1, lists.size(), *bad),
                     "finite numbers");
  }
  if (lists.size() != count || records.size() != count) {
    throw InputError({path.string()}, fmt::format("does not have the {} records that are expected", count),
                     "Fortran records of equal length, with single-precision numbers");
  }
  return lists;
}

class DistributionFiles {
 public:
  explicit DistributionFiles(const RunDirectory& run)
      : folder_(kernel_folder(run)),
        points_path_((run.path / "NOISE_TOMOGRAPHY/mask_noise.bin").lexically_normal()),
        slices_(std::max(1, count_slices(folder_, distribution_names[0]))) {
    const auto is_given = [&](std::string_view name) { return count_slices(folder_, name) > 0; };
    names_ = std::any_of(distribution_names.begin() + 1, distribution_names.end(), is_given) ? 4 : 1;
  }

  [[nodiscard]] int slices() const { return slices_; }
  /// Only the strength, if there is no file of a direction.
  [[nodiscard]] int names() const { return names_; }
  [[nodiscard]] std::filesystem::path path(int slice, int name) const {
    return SliceFiles{folder_, slice}.path(distribution_names[name]);
  }
  [[nodiscard]] const std::filesystem::path& points_path() const { return points_path_; }

  /// The directions of the values, if they are not on the run's own points.
  [[nodiscard]] std::optional<std::vector<Vec3>> other_points() const {
    if (!exists(points_path_)) return std::nullopt;
    const std::vector<std::vector<float>> records = read_float_records(points_path_, 6);
    std::vector<Vec3> directions;
    directions.reserve(records[0].size());
    for (std::size_t p = 0; p < records[0].size(); ++p) {
      directions.push_back(direction_at(pi / 2 - records[1][p], records[2][p]));
    }
    return directions;
  }

  /// [name][value]
  [[nodiscard]] std::vector<std::vector<float>> read(int slice) const {
    std::vector<std::vector<float>> lists;
    for (int name = 0; name < names_; ++name) {
      lists.push_back(std::move(read_float_records(path(slice, name), 1).front()));
      if (lists.back().size() == lists.front().size()) continue;
      throw InputError({path(slice, name).string()}, fmt::format("has {} values", lists.back().size()),
                       fmt::format("the {} of {}", lists.front().size(), path(slice, 0).filename().string()));
    }
    return lists;
  }

  /// Where each slice starts in the list, and its end. That has to be at `expected`.
  [[nodiscard]] std::vector<std::size_t> starts(std::size_t expected) const {
    std::vector<std::size_t> starts{0};
    for (int slice = 0; slice < slices_; ++slice) {
      if (!is_regular_file(path(slice, 0))) {
        throw InputError({path(slice, 0).string()}, "does not exist",
                         "the noise's strength, or 0 in NOISE_TOMOGRAPHY/use_external_noise_distribution");
      }
      const std::size_t bytes = std::max<std::size_t>(file_size(path(slice, 0)), 2 * record_marker_bytes);
      starts.push_back(starts.back() + (bytes - 2 * record_marker_bytes) / sizeof(float));
    }
    if (starts.back() == expected) return starts;
    throw InputError(
        {path(0, 0).string()}, fmt::format("and the other slices have {} values in all", starts.back()),
        exists(points_path_)
            ? fmt::format("one for each of the {} points of {}", expected, points_path_.string())
            : fmt::format("one for each of the {} points that step 1 lists in OUTPUT_FILES/mask_noise.bin; "
                          "for values on another mesh, put that mesh's list in {}",
                          expected, points_path_.string()));
  }

 private:
  std::filesystem::path folder_, points_path_;
  int slices_, names_;
};

}  // namespace

void check_noise_distribution(const RunDirectory& run) {
  const DistributionFiles files(run);
  const std::optional<std::vector<Vec3>> other = files.other_points();
  static_cast<void>(files.starts(other ? other->size() : points_of_face * surface_faces(run)));
  for (int slice = 0; slice < files.slices(); ++slice) static_cast<void>(files.read(slice));
}

Checksum noise_distribution_checksum(const RunDirectory& run) {
  const DistributionFiles files(run);
  Checksum checksum;
  const auto add = [&](const std::filesystem::path& path) {
    if (is_regular_file(path)) checksum.add(read_file(path, longest_distribution_file));
  };
  add(files.points_path());
  for (int slice = 0; slice < files.slices(); ++slice) {
    for (int name = 0; name < files.names(); ++name) add(files.path(slice, name));
  }
  return checksum;
}

std::vector<NoisePoint> read_noise_distribution(const RunDirectory& run, const Discretization& problem,
                                                const SurfaceShare& share) {
  const DistributionFiles files(run);
  std::vector<NoisePoint> noise = uniform_noise(problem);
  std::vector<std::int64_t> places(noise.size());  // in the list
  std::ranges::iota(places, points_of_face * share.first);
  std::size_t listed = points_of_face * share.total;
  if (const std::optional<std::vector<Vec3>> other = files.other_points()) {
    std::vector<Vec3> own;
    for (NoisePoint& point : noise) own.push_back(point.direction), point.strength = 0;
    places = nearest_directions(*other, own, distribution_reach);
    listed = other->size();
  }

  const std::vector<std::size_t> starts = files.starts(listed);
  std::vector<std::vector<std::size_t>> points_in(files.slices());
  for (std::size_t p = 0; p < places.size(); ++p) {
    if (places[p] < 0) continue;
    points_in[std::ranges::upper_bound(starts, places[p]) - starts.begin() - 1].push_back(p);
  }
  for (int slice = 0; slice < files.slices(); ++slice) {
    if (points_in[slice].empty()) continue;
    const std::vector<std::vector<float>> values = files.read(slice);
    for (const std::size_t p : points_in[slice]) {
      const std::size_t at = places[p] - starts[slice];
      noise[p].strength = values[0][at];
      if (files.names() > 1) noise[p].direction = {values[1][at], values[2][at], values[3][at]};
    }
  }
  return noise;
}

void write_noise_mask(const RunDirectory& run, const Discretization& problem, std::span<const NoisePoint> noise,
                      const SurfaceShare& share, const Communicator& ranks) {
  const std::vector<SurfacePoint> points = surface_points(problem);
  const std::size_t face_bytes = points_of_face * sizeof(float), record_bytes = share.total * face_bytes;
  const std::string marker = record_marker(record_bytes);
  SharedOutputFile file(run.output_folder() / "mask_noise.bin", ranks);
  for (int record = 0; record < 6; ++record) {
    std::vector<float> values;
    for (std::size_t p = 0; p < points.size(); ++p) {
      const Vec3 position = points[p].position;
      values.push_back(static_cast<float>(record == 0   ? norm(position) / problem.earth.reference().radius()
                                          : record == 1 ? pi / 2 - latitude_of(position)
                                          : record == 2 ? std::fmod(longitude_of(position) + 2 * pi, 2 * pi)
                                                        : noise[p].strength));
    }
    const std::size_t start = record * (record_bytes + 2 * marker.size()) + marker.size();
    file.write_at(start + share.first * face_bytes, std::as_bytes(std::span(values)));
    if (!ranks.is_root()) continue;
    for (const std::size_t offset : {start - marker.size(), start + record_bytes})
      file.write_at(offset, std::as_bytes(std::span(marker)));
  }
  file.commit();
}

KernelFile noise_strength_file(const Mesh& mesh, std::vector<double> kernel) {
  const auto fill = [&mesh, kernel = std::move(kernel)](std::size_t element, std::span<float> values) {
    const auto face = std::ranges::lower_bound(mesh.surface, static_cast<int>(element), {}, &Face::element);
    if (face == mesh.surface.end() || static_cast<std::size_t>(face->element) != element) return;
    for (int p = 0; p < points_of_face; ++p) {
      values.last(points_of_face)[p] =
          static_cast<float>(kernel[points_of_face * (face - mesh.surface.begin()) + p] / noise_length_unit);
    }
  };
  return {SliceRegion::crust_and_mantle, "sigma_kernel", slice_points_per_element, fill};
}

}  // namespace lehmann
