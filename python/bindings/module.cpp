/// The module `lehmann._core`, its exceptions, and what binding.hpp declares.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string_view>

#include "base/errors.hpp"
#include "binding.hpp"
#include "wave/simulation.hpp"

namespace lehmann::python {
namespace {

std::map<std::string, void (*)(py::module_&)>& submodules() {
  static std::map<std::string, void (*)(py::module_&)> all;
  return all;
}

/// Messages quote the user's files, which need not be UTF-8.
void raise_as(const char* type, std::string_view text) {
  while (text.ends_with('\n')) text.remove_suffix(1);
  const py::object message = py::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace");
  PyErr_SetObject(py::module_::import("lehmann.errors").attr(type).ptr(), message.ptr());
}

void translate_exception(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const InputError& error) {
    raise_as("InputError", error.what());
  } catch (const Instability& error) {
    raise_as("Instability", error.what());
  }
}

/// A notebook draws over a line as a terminal does, though it does not say so.
Screen standard_error() {
  const py::module_ sys = py::module_::import("sys");
  const bool redraws = sys.attr("stderr").attr("isatty")().cast<bool>() || sys.attr("modules").contains("ipykernel");
  return {redraws, [stream = py::object(sys.attr("stderr"))](const std::string& text) {
            // A destructor clears the bar, and a closed stream is no reason to lose a run.
            try {
              stream.attr("write")(text);
              stream.attr("flush")();
            } catch (py::error_already_set& error) {
              error.discard_as_unraisable("showing progress");
            }
          }};
}

}  // namespace

Submodule::Submodule(const char* name, void (*define)(py::module_&)) { submodules()[name] = define; }

py::object array_of(Storage storage, const std::vector<std::size_t>& shape) {
  py::object array = py::module_::import("numpy").attr("asarray")(py::cast(std::move(storage)));
  py::list sizes;
  for (const std::size_t size : shape) sizes.append(size);
  return shape.empty() ? array : array.attr("reshape")(sizes);
}

py::buffer_info contiguous(const py::handle& values, const std::string& format) {
  return py::buffer(py::module_::import("numpy").attr("ascontiguousarray")(values, format)).request();
}

Watch::Watch(py::object progress, const Communicator& ranks) : progress_(std::move(progress)), ranks_(ranks) {}

void Watch::operator()(const std::string& stage, std::int64_t done, std::int64_t total) {
  // Ranks have to meet at the same call, so they count calls and not seconds. The stride follows their pace.
  constexpr double wanted_seconds = 0.1;
  constexpr std::int64_t longest_stride = 64;
  if (++calls_ < stride_ && done < total) return;
  calls_ = 0;
  std::exception_ptr raised;
  try {
    // Another thread may keep the GIL for 5 ms.
    if (clock_.seconds() > attended_seconds_ + wanted_seconds || done >= total) attend(stage, done, total);
  } catch (const py::error_already_set&) {
    raised = std::current_exception();
  }
  std::array<double, 2> negated{raised ? -1.0 : 0.0, met_seconds_ - clock_.seconds()};
  ranks_.min(negated);
  met_seconds_ = clock_.seconds();
  stride_ = std::clamp<std::int64_t>(-negated[1] < wanted_seconds ? 2 * stride_ : stride_ / 2, 1, longest_stride);
  if (raised) std::rethrow_exception(raised);
  if (negated[0] == 0) return;
  const py::gil_scoped_acquire held;
  PyErr_SetString(PyExc_KeyboardInterrupt, "another rank was interrupted");
  throw py::error_already_set();
}

void Watch::attend(const std::string& stage, std::int64_t done, std::int64_t total) {
  const py::gil_scoped_acquire held;
  attended_seconds_ = clock_.seconds();
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  if (!ranks_.is_root()) return;
  if (PyCallable_Check(progress_.ptr()) != 0) {
    progress_(stage, done, total);
  } else if (py::bool_(progress_)) {
    if (stage != stage_) bar_.emplace(fmt::format("{:8}", stage_ = stage), total, standard_error());
    bar_->update(done);
  }
}

}  // namespace lehmann::python

PYBIND11_MODULE(_core, module) {
  using namespace lehmann::python;
  module.attr("version") = LEHMANN_VERSION;
  py::register_local_exception_translator(translate_exception);
  py::class_<Storage>(module, "Storage", py::buffer_protocol()).def_buffer([](const Storage& storage) {
    return py::buffer_info(storage.data, storage.item_size, storage.format, storage.count);
  });
  for (const auto& [name, define] : submodules()) {
    py::module_ submodule = module.def_submodule(name.c_str());
    define(submodule);
  }
}
