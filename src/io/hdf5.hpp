/// HDF5 files, for one thread of one rank. A failure throws with the file's name: InputError while reading, and
/// std::runtime_error while writing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iterator>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "io/output_file.hpp"

namespace lehmann::hdf5 {

enum class Type { float32, float64, int8, uint8, int32, int64 };

template <class T>
constexpr Type type_of() {
  if constexpr (std::is_same_v<T, float>)
    return Type::float32;
  else if constexpr (std::is_same_v<T, double>)
    return Type::float64;
  else if constexpr (std::is_same_v<T, char> || std::is_same_v<T, std::int8_t>)
    return Type::int8;
  else if constexpr (std::is_same_v<T, std::byte> || std::is_same_v<T, std::uint8_t>)
    return Type::uint8;
  else if constexpr (std::is_same_v<T, std::int32_t>)
    return Type::int32;
  else {
    static_assert(std::is_same_v<T, std::int64_t>, "not a type of hdf5::Type");
    return Type::int64;
  }
}

/// The extents of an array, the last index fastest. A row is all that shares the first index.
using Shape = std::vector<std::size_t>;

/// Whether other programs may lengthen a dataset later. It costs about 2 kB.
enum class Growth { fixed, unlimited };

/// Whether a file's datasets carry HDF5's Fletcher-32 checksums, so that any reader refuses damaged values. Its
/// attributes and its structure always have checksums.
enum class Checksums { none, of_datasets };

/// Owns one of the library's identifiers, and knows its file.
class Handle;

/// What groups and datasets share. Copies refer to the same object, which closes with the last of them.
class Object {
 public:
  explicit Object(std::shared_ptr<const Handle> handle) : handle_(std::move(handle)) {}

  void set_text(const std::string& attribute, std::string_view value) const;
  void set_number(const std::string& attribute, double value) const;
  void set_integer(const std::string& attribute, std::int64_t value) const;
  void set_integers(const std::string& attribute, std::span<const std::int64_t> values) const;
  void set_numbers(const std::string& attribute, std::span<const double> values) const;

  [[nodiscard]] bool has_attribute(const std::string& attribute) const;
  /// Of fixed length, as `set_text` writes it.
  [[nodiscard]] std::string text(const std::string& attribute) const;
  [[nodiscard]] double number(const std::string& attribute) const;
  [[nodiscard]] std::int64_t integer(const std::string& attribute) const;

 protected:
  [[nodiscard]] const Handle& handle() const { return *handle_; }

 private:
  std::shared_ptr<const Handle> handle_;
};

/// Values are converted between the type in memory and the type in the file.
class Dataset : public Object {
 public:
  using Object::Object;

  /// Of an array.
  [[nodiscard]] Shape shape() const;
  /// The same, but empty for a single value.
  [[nodiscard]] Shape shape_or_none() const;
  /// How many rows are stored, and perhaps compressed, together.
  [[nodiscard]] std::size_t chunk_rows() const;

  [[nodiscard]] bool is_text() const;
  /// Strings of fixed or of varying length.
  [[nodiscard]] std::vector<std::string> read_texts() const;
  /// The box of the extents `count` from the indices `start` on, of any numbers or logical values.
  void read_box(const Shape& start, const Shape& count, std::span<double> values) const;

  /// `values` is a contiguous range that holds whole rows.
  template <class Range>
  void write_rows(std::size_t first_row, const Range& values) const {
    write_values(type_of<typename Range::value_type>(), first_row, std::data(values), std::size(values));
  }
  template <class T>
  [[nodiscard]] std::vector<T> read_rows(std::size_t first_row, std::size_t rows) const {
    std::vector<T> values(values_in(first_row, rows));
    read_values(type_of<T>(), first_row, rows, values.data());
    return values;
  }
  template <class T>
  [[nodiscard]] std::vector<T> read() const {
    return read_rows<T>(0, shape().front());
  }

 private:
  [[nodiscard]] std::size_t values_in(std::size_t first_row, std::size_t rows) const;
  void write_values(Type type, std::size_t first_row, const void* values, std::size_t count) const;
  void read_values(Type type, std::size_t first_row, std::size_t rows, void* values) const;
};

class Group : public Object {
 public:
  using Object::Object;

  Group create_group(const std::string& name) const;  // NOLINT(modernize-use-nodiscard): an empty group is of use
  [[nodiscard]] Dataset create_dataset(const std::string& name, Type type, const Shape& shape,
                                       Growth growth = Growth::fixed) const;
  /// A whole dataset from a contiguous range. Without a shape it has one dimension.
  template <class Range>
  Dataset write(const std::string& name, const Range& values, const Shape& shape = {},
                Growth growth = Growth::fixed) const {
    Dataset dataset = create_dataset(name, type_of<typename Range::value_type>(),
                                     shape.empty() ? Shape{std::size(values)} : shape, growth);
    dataset.write_rows(0, values);
    return dataset;
  }
  /// A list of strings, padded with zeros to the longest.
  void write_texts(const std::string& name, std::span<const std::string> texts) const;
  /// Gives the file's object at `path` a second name, in this group.
  void link(const std::string& name, const std::string& path) const;

  /// Of its groups and datasets, in alphabetical order.
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] bool contains(const std::string& name) const;
  [[nodiscard]] Group group(const std::string& name) const;
  [[nodiscard]] Dataset dataset(const std::string& name) const;
};

/// The root group of a file, for reading.
Group open_file(const std::filesystem::path& path);

/// A file that appears whole, on `commit`, or not at all.
class NewFile {
 public:
  explicit NewFile(const std::filesystem::path& path, Checksums checksums = Checksums::none);

  [[nodiscard]] const Group& root() const { return root_; }
  /// Closes the file and everything in it that is still open.
  void commit();

 private:
  PendingFile pending_;
  std::shared_ptr<Handle> file_;
  Group root_;
};

}  // namespace lehmann::hdf5
