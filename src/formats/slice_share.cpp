#include "formats/slice_share.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <set>

#include "formats/fields.hpp"
#include "io/fortran_records.hpp"

namespace lehmann {
namespace {

constexpr std::size_t slice_element_bytes = slice_points_per_element * sizeof(float);
constexpr const char* slice_file_remedy =
    "the file of each slice, as SAVE_MESH_FILES, an adjoint run or SPECFEM3D_GLOBE writes it";

/// Reads a file's first records, straight into their arrays.
class SliceReader {
 public:
  explicit SliceReader(const std::filesystem::path& path) : place_{path.string()}, file_(path, std::ios::binary) {
    std::error_code failure;
    size_ = file_size(path, failure);
    if (failure || !file_) throw InputError(place_, "is missing or cannot be read", slice_file_remedy);
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] const Place& place() const { return place_; }

  template <class Number>
  std::vector<Number> record(std::size_t count) {
    const std::size_t bytes = count * sizeof(Number);
    ++records_;
    if (bytes > std::min(size_, longest_record)) refuse(count);
    const auto expect_marker = [&] {
      std::string marker(record_marker_bytes, '\0');
      if (!file_.read(marker.data(), record_marker_bytes) || marker != record_marker(bytes)) refuse(count);
    };
    expect_marker();
    std::vector<Number> numbers(count);
    file_.read(reinterpret_cast<char*>(numbers.data()), static_cast<std::streamsize>(bytes));
    expect_marker();
    return numbers;
  }
  std::size_t count() { return static_cast<std::uint32_t>(record<std::int32_t>(1).front()); }

  FieldValues finite_values(std::size_t count) {
    FieldValues values = record<float>(count);
    const auto bad = std::ranges::find_if(values, [](float value) { return !std::isfinite(value); });
    if (bad == values.end()) return values;
    throw InputError(place_, fmt::format("value {} of record {} is {}", bad - values.begin() + 1, records_, *bad),
                     "finite numbers");
  }

 private:
  [[noreturn]] void refuse(std::size_t count) const {
    throw InputError(place_, fmt::format("record {} is cut short, or does not hold {} numbers", records_, count),
                     "Fortran records of 4-byte numbers, in this machine's byte order");
  }

  Place place_;
  std::ifstream file_;
  std::size_t size_ = 0;
  int records_ = 0;
};

std::size_t elements_in(const SliceFiles& files, std::string_view name) {
  SliceReader reader(files.path(name));
  if (name == slice_mesh_name) return reader.count();
  if (reader.size() % slice_element_bytes == 2 * record_marker_bytes) return reader.size() / slice_element_bytes;
  throw InputError(reader.place(), fmt::format("has {} bytes, which is no whole number of elements", reader.size()),
                   "one Fortran record of 125 single-precision numbers for each element");
}

void require_elements(const SliceFiles& files, std::string_view name, std::size_t elements) {
  const std::size_t found = elements_in(files, name);
  if (found == elements) return;
  throw InputError({files.path(name).string()}, fmt::format("has {} elements, where {} are expected", found, elements),
                   "files of one mesh; `lehmann field interpolate` carries them from one mesh to another");
}

}  // namespace

int count_slices(const std::filesystem::path& folder, std::string_view name) {
  constexpr std::size_t number_start = 4, number_end = 10;
  int count = 0;
  std::error_code has_none;
  for (const auto& entry : std::filesystem::directory_iterator(folder, has_none)) {
    const std::string file = entry.path().filename();
    int slice = -1;
    if (file.size() > number_end) std::from_chars(&file[number_start], &file[number_end], slice);
    for (const SliceRegion region : {SliceRegion::crust_and_mantle, SliceRegion::outer_core, SliceRegion::inner_core}) {
      if (slice >= count && SliceFiles{{}, slice, region}.path(name) == file) count = slice + 1;
    }
  }
  return count;
}

FieldMesh read_slice_mesh(const SliceFiles& files, double radius) {
  SliceReader reader(files.path(slice_mesh_name));
  const std::size_t elements = reader.count(), points = reader.count();
  const FieldValues x = reader.finite_values(points), y = reader.finite_values(points),
                    z = reader.finite_values(points);
  FieldMesh mesh{std::vector<Float4>(points), reader.record<std::int32_t>(elements * slice_points_per_element)};
  for (std::size_t p = 0; p < points; ++p) {
    if (const double size = norm({x[p], y[p], z[p]}); size > 2) {
      throw InputError(reader.place(), fmt::format("point {} is {:g} from the centre", p + 1, size),
                       "coordinates in units of the planet's radius");
    }
    const auto scaled = [radius](float coordinate) { return static_cast<float>(radius * coordinate); };
    mesh.points[p] = {scaled(x[p]), scaled(y[p]), scaled(z[p]), 0};
  }
  for (std::int32_t& number : mesh.numbers) {
    if (number < 1 || static_cast<std::size_t>(number) > points) {
      throw InputError(reader.place(), fmt::format("an element has point {}", number), fmt::format("1 to {}", points));
    }
    --number;
  }
  return mesh;
}

FieldValues read_slice_values(const SliceFiles& files, std::string_view name, std::size_t elements) {
  require_elements(files, name, elements);
  return SliceReader(files.path(name)).finite_values(elements * slice_points_per_element);
}

SliceShare::SliceShare(const std::filesystem::path& folder, std::string_view name, SliceRegion region,
                       const Communicator& ranks)
    : region_(region), elements_(count_slices(folder, name)) {
  bool found = false;
  for (int slice = 0; slice < slices(); ++slice) {
    // Every slice has some of the mantle, but a small one may have none of a core.
    if (region != SliceRegion::crust_and_mantle && !exists(files(folder, slice).path(name))) continue;
    elements_[slice] = elements_in(files(folder, slice), name);
    found = true;
    if (std::int64_t{slice} * ranks.size() / slices() == ranks.rank()) own_.push_back(slice);
  }
  if (!found) throw InputError({files(folder, 0).path(name).string()}, "is missing", slice_file_remedy);
}

void SliceShare::keep_listed(const std::string& file) {
  const std::string text = read_text_file(file, longest_slice_list);
  std::set<int> listed;
  for (const Line& line : content_lines(text)) {
    const double slice = parse_number(line.text).value_or(-1);
    if (slice < 0 || slice >= slices() || slice != std::floor(slice)) {
      throw InputError({file, line.number}, in_quotes(line.text) + " is no slice",
                       fmt::format("0 to {}", slices() - 1));
    }
    listed.insert(static_cast<int>(slice));
  }
  std::erase_if(own_, [&](int slice) { return !listed.contains(slice); });
  if (own_.empty()) throw InputError({file}, "lists no slice of this region", "a slice's number on each line");
}

void SliceShare::check_sizes(const std::filesystem::path& folder, std::string_view name) const {
  if (const int count = count_slices(folder, name); count > slices()) {
    throw InputError({folder.string()},
                     fmt::format("has {} slices of {}, where {} are expected", count, name, slices()),
                     "the files of all slices of one mesh, and no others");
  }
  for (const int slice : own_) require_elements(files(folder, slice), name, elements_[slice]);
}

FieldValues SliceShare::read(const std::filesystem::path& folder, std::string_view name) const {
  check_sizes(folder, name);
  FieldValues values;
  for (const int slice : own_) {
    const FieldValues part = read_slice_values(files(folder, slice), name, elements_[slice]);
    values.append_range(part);
  }
  return values;
}

FieldMesh SliceShare::read_mesh(const std::filesystem::path& folder, int slice, double radius) const {
  require_elements(files(folder, slice), slice_mesh_name, elements_[slice]);
  return read_slice_mesh(files(folder, slice), radius);
}

FieldMesh SliceShare::read_mesh(const std::filesystem::path& folder, double radius) const {
  check_sizes(folder, slice_mesh_name);
  FieldMesh mesh;
  for (const int slice : own_) mesh.append(read_mesh(folder, slice, radius));
  return mesh;
}

void SliceShare::write(const std::filesystem::path& folder, std::string_view name,
                       std::span<const float> values) const {
  for (const int slice : own_) {
    const std::size_t count = elements_[slice] * slice_points_per_element;
    files(folder, slice).write_values(name, values.first(count));
    values = values.subspan(count);
  }
}

}  // namespace lehmann
