#include "io/hdf5.hpp"

#include <fmt/format.h>
#include <hdf5.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "base/errors.hpp"

namespace lehmann::hdf5 {

/// What a message has to say of a file.
struct Origin {
  std::string file;
  bool is_input = false;
  Checksums checksums = Checksums::none;

  [[noreturn]] void fail(std::string_view cause) const {
    if (is_input) throw InputError({file}, fmt::format("cannot be read: {}", cause));
    throw std::runtime_error(fmt::format("cannot write {}: {}", file, cause));
  }

  /// The result of a call to the library, unless it failed. The innermost entry of its stack of errors is the cause.
  template <class Result>
  Result check(Result result) const {
    if (result >= 0) return result;
    std::string cause;
    const auto keep_first = [](unsigned depth, const H5E_error2_t* entry, void* text) -> herr_t {
      if (depth == 0) *static_cast<std::string*>(text) = entry->desc;
      return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
    fail(cause);
  }
};

class Handle {
 public:
  /// `id` is what a call returned, and may stand for a failure.
  Handle(hid_t id, Origin origin) : id_(origin.check(id)), origin_(std::move(origin)) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    if (H5Iis_valid(id_) > 0) H5Idec_ref(id_);  // a closed file has taken its objects with it
  }

  [[nodiscard]] hid_t id() const { return id_; }
  [[nodiscard]] const Origin& origin() const { return origin_; }
  [[nodiscard]] Handle own(hid_t id) const { return {id, origin_}; }
  [[nodiscard]] std::shared_ptr<const Handle> share(hid_t id) const { return std::make_shared<Handle>(id, origin_); }
  void check(herr_t status) const { origin_.check(status); }
  void close_file() { check(H5Fclose(std::exchange(id_, H5I_INVALID_HID))); }

 private:
  hid_t id_;
  Origin origin_;
};

namespace {

hid_t native_type(Type type) {
  const hid_t types[] = {H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE, H5T_NATIVE_INT8,
                         H5T_NATIVE_UINT8, H5T_NATIVE_INT32,  H5T_NATIVE_INT64};
  return types[static_cast<int>(type)];
}

/// For a new object without a date, so that the same run gives the same bytes.
std::shared_ptr<const Handle> timeless_properties(const Handle& owner, hid_t kind) {
  auto properties = owner.share(H5Pcreate(kind));
  owner.check(H5Pset_obj_track_times(properties->id(), false));
  return properties;
}

std::shared_ptr<Handle> open_handle(const std::filesystem::path& path, const Origin& origin) {
  H5dont_atexit();  // its clean-up crashes on a file that could not be closed, as on a full disk
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const Handle access(H5Pcreate(H5P_FILE_ACCESS), origin);
  // No file changes once it has its name, so locks protect nothing; and many cluster file systems lack them.
  access.check(H5Pset_file_locking(access.id(), false, true));
  if (origin.is_input) return std::make_shared<Handle>(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.id()), origin);
  access.check(H5Pset_fclose_degree(access.id(), H5F_CLOSE_STRONG));
  access.check(H5Pset_libver_bounds(access.id(), H5F_LIBVER_V18, H5F_LIBVER_LATEST));  // the first with checksums
  const auto creation = timeless_properties(access, H5P_FILE_CREATE);
  return std::make_shared<Handle>(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation->id(), access.id()), origin);
}

std::shared_ptr<const Handle> string_type(const Handle& owner, std::size_t length) {
  auto type = owner.share(H5Tcopy(H5T_C_S1));
  owner.check(H5Tset_size(type->id(), std::max<std::size_t>(length, 1)));
  owner.check(H5Tset_strpad(type->id(), H5T_STR_NULLPAD));
  return type;
}

void write_attribute(const Handle& owner, const std::string& name, hid_t type, const void* value,
                     const hsize_t* length = nullptr) {
  const Handle space = owner.own(length == nullptr ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, length, nullptr));
  const Handle attribute = owner.own(H5Acreate2(owner.id(), name.c_str(), type, space.id(), H5P_DEFAULT, H5P_DEFAULT));
  owner.check(H5Awrite(attribute.id(), type, value));
}

std::shared_ptr<const Handle> open_attribute(const Handle& owner, const std::string& name) {
  auto attribute = owner.share(H5Aopen(owner.id(), name.c_str(), H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(owner.own(H5Aget_space(attribute->id())).id()) != 1) {
    owner.origin().fail(fmt::format("the attribute {} is not a single value", name));
  }
  return attribute;
}

template <class T>
T read_attribute(const Handle& owner, const std::string& name) {
  T value{};
  owner.check(H5Aread(open_attribute(owner, name)->id(), native_type(type_of<T>()), &value));
  return value;
}

std::size_t row_length(const Shape& shape) {
  return std::accumulate(shape.begin() + 1, shape.end(), std::size_t{1}, std::multiplies());
}

/// Calls `transfer` with the spaces, in memory and in the file, of some rows of a dataset.
void transfer_rows(const Handle& dataset, const Shape& shape, std::size_t first_row, std::size_t rows,
                   const std::function<herr_t(hid_t, hid_t)>& transfer) {
  if (rows * row_length(shape) == 0) return;
  std::vector<hsize_t> start(shape.size()), count(shape.begin(), shape.end());
  start[0] = first_row;
  count[0] = rows;
  const Handle in_file = dataset.own(H5Dget_space(dataset.id()));
  dataset.check(H5Sselect_hyperslab(in_file.id(), H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  const Handle in_memory = dataset.own(H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr));
  dataset.check(transfer(in_memory.id(), in_file.id()));
}

std::shared_ptr<const Handle> new_dataset(const Handle& group, const std::string& name, hid_t type, const Shape& shape,
                                          Growth growth) {
  const int rank = static_cast<int>(shape.size());
  std::vector<hsize_t> extents(shape.begin(), shape.end()), limits = extents, chunk = extents;
  const auto layout = timeless_properties(group, H5P_DATASET_CREATE);
  const bool has_checksums = group.origin().checksums == Checksums::of_datasets && shape.at(0) * row_length(shape) > 0;
  if (growth == Growth::unlimited) limits.at(0) = H5S_UNLIMITED;
  if (growth == Growth::unlimited || has_checksums) {
    // A chunk that is written in parts has to fit the library's cache of 1 MB.
    chunk[0] = std::max<hsize_t>(1, std::min<hsize_t>(chunk[0], (1 << 16) / std::max<hsize_t>(row_length(shape), 1)));
    group.check(H5Pset_chunk(layout->id(), rank, chunk.data()));
  }
  if (has_checksums) group.check(H5Pset_fletcher32(layout->id()));
  const Handle space = group.own(H5Screate_simple(rank, extents.data(), limits.data()));
  return group.share(H5Dcreate2(group.id(), name.c_str(), type, space.id(), H5P_DEFAULT, layout->id(), H5P_DEFAULT));
}

}  // namespace

void Object::set_text(const std::string& attribute, std::string_view value) const {
  write_attribute(handle(), attribute, string_type(handle(), value.size())->id(), std::string(value).c_str());
}

void Object::set_number(const std::string& attribute, double value) const {
  write_attribute(handle(), attribute, H5T_NATIVE_DOUBLE, &value);
}

void Object::set_integer(const std::string& attribute, std::int64_t value) const {
  write_attribute(handle(), attribute, H5T_NATIVE_INT64, &value);
}

void Object::set_integers(const std::string& attribute, std::span<const std::int64_t> values) const {
  const hsize_t length = values.size();
  write_attribute(handle(), attribute, H5T_NATIVE_INT64, values.data(), &length);
}

void Object::set_numbers(const std::string& attribute, std::span<const double> values) const {
  const hsize_t length = values.size();
  write_attribute(handle(), attribute, H5T_NATIVE_DOUBLE, values.data(), &length);
}

bool Object::has_attribute(const std::string& attribute) const {
  return handle().origin().check(H5Aexists(handle().id(), attribute.c_str())) > 0;
}

std::string Object::text(const std::string& attribute) const {
  const auto opened = open_attribute(handle(), attribute);
  std::string value(H5Aget_storage_size(opened->id()) + 1, '\0');
  handle().check(H5Aread(opened->id(), string_type(handle(), value.size())->id(), value.data()));
  return value.substr(0, value.find('\0'));
}

double Object::number(const std::string& attribute) const { return read_attribute<double>(handle(), attribute); }

std::int64_t Object::integer(const std::string& attribute) const {
  return read_attribute<std::int64_t>(handle(), attribute);
}

Shape Dataset::shape() const {
  Shape extents = shape_or_none();
  if (extents.empty()) handle().origin().fail("a dataset is not an array");
  return extents;
}

Shape Dataset::shape_or_none() const {
  std::vector<hsize_t> extents(H5S_MAX_RANK);
  const Handle space = handle().own(H5Dget_space(handle().id()));
  const int rank = handle().origin().check(H5Sget_simple_extent_dims(space.id(), extents.data(), nullptr));
  if (H5Sget_simple_extent_type(space.id()) == H5S_NULL) return {0};
  return {extents.begin(), extents.begin() + rank};
}

std::size_t Dataset::chunk_rows() const {
  const Handle layout = handle().own(H5Dget_create_plist(handle().id()));
  hsize_t rows = 1;
  if (H5Pget_layout(layout.id()) == H5D_CHUNKED) handle().check(H5Pget_chunk(layout.id(), 1, &rows));
  return rows;
}

bool Dataset::is_text() const { return H5Tget_class(handle().own(H5Dget_type(handle().id())).id()) == H5T_STRING; }

std::vector<std::string> Dataset::read_texts() const {
  const Handle type = handle().own(H5Dget_type(handle().id())), space = handle().own(H5Dget_space(handle().id()));
  std::vector<std::string> texts(handle().origin().check(H5Sget_simple_extent_npoints(space.id())));
  const auto read_into = [&](void* memory) {
    handle().check(H5Dread(handle().id(), type.id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, memory));
  };
  if (H5Tis_variable_str(type.id()) > 0) {
    std::vector<char*> pointers(texts.size());
    read_into(pointers.data());
    for (std::size_t n = 0; n < texts.size(); ++n) {
      if (pointers[n] != nullptr) texts[n] = pointers[n];
      H5free_memory(pointers[n]);
    }
  } else {
    const std::size_t width = H5Tget_size(type.id());
    std::string padded(texts.size() * width, '\0');
    read_into(padded.data());
    for (std::size_t n = 0; n < texts.size(); ++n) {
      texts[n] = padded.substr(n * width, width);
      texts[n].resize(std::min(width, texts[n].find('\0')));
    }
  }
  return texts;
}

void Dataset::read_box(const Shape& start, const Shape& count, std::span<double> values) const {
  if (values.empty()) return;
  const std::vector<hsize_t> first(start.begin(), start.end()), extents(count.begin(), count.end());
  const Handle in_file = handle().own(H5Dget_space(handle().id()));
  const Handle in_memory = handle().own(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
  if (!extents.empty()) {
    handle().check(H5Sselect_hyperslab(in_file.id(), H5S_SELECT_SET, first.data(), nullptr, extents.data(), nullptr));
  }
  handle().check(H5Dread(handle().id(), H5T_NATIVE_DOUBLE, in_memory.id(), in_file.id(), H5P_DEFAULT, values.data()));
}

std::size_t Dataset::values_in(std::size_t first_row, std::size_t rows) const {
  const Shape extents = shape();
  if (first_row > extents[0] || rows > extents[0] - first_row) {
    handle().origin().fail(fmt::format("a dataset of {} rows has no {} rows from row {}", extents[0], rows, first_row));
  }
  return rows * row_length(extents);
}

void Dataset::write_values(Type type, std::size_t first_row, const void* values, std::size_t count) const {
  const Shape extents = shape();
  const std::size_t rows = count / std::max<std::size_t>(row_length(extents), 1);
  if (values_in(first_row, rows) != count) handle().origin().fail(fmt::format("{} values are not whole rows", count));
  transfer_rows(handle(), extents, first_row, rows, [&](hid_t in_memory, hid_t in_file) {
    return H5Dwrite(handle().id(), native_type(type), in_memory, in_file, H5P_DEFAULT, values);
  });
}

void Dataset::read_values(Type type, std::size_t first_row, std::size_t rows, void* values) const {
  transfer_rows(handle(), shape(), first_row, rows, [&](hid_t in_memory, hid_t in_file) {
    return H5Dread(handle().id(), native_type(type), in_memory, in_file, H5P_DEFAULT, values);
  });
}

Group Group::create_group(const std::string& name) const {
  const auto creation = timeless_properties(handle(), H5P_GROUP_CREATE);
  return Group(handle().share(H5Gcreate2(handle().id(), name.c_str(), H5P_DEFAULT, creation->id(), H5P_DEFAULT)));
}

Dataset Group::create_dataset(const std::string& name, Type type, const Shape& shape, Growth growth) const {
  return Dataset(new_dataset(handle(), name, native_type(type), shape, growth));
}

void Group::write_texts(const std::string& name, std::span<const std::string> texts) const {
  std::size_t width = 1;
  for (const std::string& text : texts) width = std::max(width, text.size());
  std::string padded;
  for (const std::string& text : texts) padded.append(text).append(width - text.size(), '\0');
  const auto type = string_type(handle(), width);
  const auto list = new_dataset(handle(), name, type->id(), {texts.size()}, Growth::fixed);
  handle().check(H5Dwrite(list->id(), type->id(), H5S_ALL, H5S_ALL, H5P_DEFAULT, padded.data()));
}

void Group::link(const std::string& name, const std::string& path) const {
  handle().check(H5Lcreate_hard(handle().id(), path.c_str(), handle().id(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
}

std::vector<std::string> Group::names() const {
  std::vector<std::string> names;
  const auto keep = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  handle().check(H5Literate(handle().id(), H5_INDEX_NAME, H5_ITER_INC, nullptr, keep, &names));
  return names;
}

bool Group::contains(const std::string& name) const {
  return handle().origin().check(H5Lexists(handle().id(), name.c_str(), H5P_DEFAULT)) > 0;
}

Group Group::group(const std::string& name) const {
  return Group(handle().share(H5Gopen2(handle().id(), name.c_str(), H5P_DEFAULT)));
}

Dataset Group::dataset(const std::string& name) const {
  return Dataset(handle().share(H5Dopen2(handle().id(), name.c_str(), H5P_DEFAULT)));
}

Group open_file(const std::filesystem::path& path) { return Group(open_handle(path, {path.string(), true})); }

NewFile::NewFile(const std::filesystem::path& path, Checksums checksums)
    : pending_(path), file_(open_handle(pending_.temporary_path(), {path.string(), false, checksums})), root_(file_) {}

void NewFile::commit() {
  file_->check(H5Fflush(file_->id(), H5F_SCOPE_LOCAL));
  file_->close_file();
  pending_.commit();
}

}  // namespace lehmann::hdf5
