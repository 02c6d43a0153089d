/// What the files of the extension module share. Each file registers a submodule of `lehmann._core`.
///
/// Arrays cross by the buffer protocol: pybind11's own NumPy support reads NumPy 2 wrongly before version 2.12.
#pragma once

#include <pybind11/pybind11.h>

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/communicator.hpp"
#include "base/progress.hpp"

namespace lehmann::python {

namespace py = pybind11;

/// A constant of this type adds the submodule `name`, which `define` fills.
struct Submodule {
  Submodule(const char* name, void (*define)(py::module_&));
};

/// Memory that NumPy can view.
struct Storage {
  std::shared_ptr<void> owner;
  void* data;
  std::string format;
  py::ssize_t item_size, count;
};
py::object array_of(Storage storage, const std::vector<std::size_t>& shape);

/// A NumPy array in C's order that takes over a vector, without a copy. It is flat unless it gets a `shape`.
template <class Vector>
py::object to_array(Vector values, const std::vector<std::size_t>& shape = {}) {
  using Value = typename Vector::value_type;
  const auto owner = std::make_shared<Vector>(std::move(values));
  return array_of({owner, owner->data(), py::format_descriptor<Value>::format(), sizeof(Value), std::ssize(*owner)},
                  shape);
}

/// What NumPy makes of `values` as a C-ordered array of this format; no copy if it is one already.
py::buffer_info contiguous(const py::handle& values, const std::string& format);

/// Anything that NumPy takes for an array, as values of one type. It is made and destroyed with the GIL, and may be
/// read without.
template <class Value>
class ArrayView {
 public:
  explicit ArrayView(const py::handle& values) : info_(contiguous(values, py::format_descriptor<Value>::format())) {}
  [[nodiscard]] std::span<const Value> values() const {
    return {static_cast<const Value*>(info_.ptr), static_cast<std::size_t>(info_.size)};
  }
  [[nodiscard]] const std::vector<py::ssize_t>& shape() const { return info_.shape; }

 private:
  py::buffer_info info_;
};

/// Lets Python in on a loop that runs without the GIL: for Ctrl-C, and to show progress. It is made and destroyed with
/// the GIL. All ranks make the same calls, and if one is interrupted all stop at the same call.
class Watch {
 public:
  /// `progress` is False, True for a bar on `sys.stderr`, or a function of (stage, done, total). Only the root's
  /// counts.
  explicit Watch(py::object progress, const Communicator& ranks = {});

  /// Cheap enough to call at every step. Throws what a signal's handler or the function raised.
  void operator()(const std::string& stage, std::int64_t done, std::int64_t total);

 private:
  void attend(const std::string& stage, std::int64_t done, std::int64_t total);

  py::object progress_;
  Communicator ranks_;
  Stopwatch clock_;
  double attended_seconds_ = 0, met_seconds_ = 0;
  std::int64_t stride_ = 1, calls_ = 0;
  std::string stage_;
  std::optional<Progress> bar_;
};

/// The result of `work()`, which touches nothing of Python's but through a Watch.
template <class Work>
auto without_gil(Work work) {
  const py::gil_scoped_release released;
  return work();
}

}  // namespace lehmann::python
