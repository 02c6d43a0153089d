/// `lehmann._core.fdtd`, on which lehmann/fdtd.py stands.
#include <list>

#include "app/fdtd_arrays.hpp"
#include "binding.hpp"
#include "gpu/devices.hpp"

namespace lehmann::python {
namespace {

/// A dict of arrays and lists of strings. It keeps the arrays' memory in place.
class FdtdCall {
 public:
  explicit FdtdCall(const py::dict& given) {
    for (const auto& [name, value] : given) {
      NamedArgument& argument = arguments.given[name.cast<std::string>()];
      if (py::isinstance<py::list>(value)) {
        for (const py::handle& text : value) argument.texts.push_back(text.cast<std::string>());
        argument.shape = {argument.texts.size()};
      } else {
        const py::buffer_info& array = arrays_.emplace_back(value.cast<py::buffer>().request());
        argument = argument_in_memory(array.ptr, array.format.back(), {array.shape.begin(), array.shape.end()},
                                      {array.strides.begin(), array.strides.end()});
      }
    }
  }

  NamedArguments arguments;
  const InStep at_once = [](const std::function<void()>& stage) { stage(); };

 private:
  std::list<py::buffer_info> arrays_;
};

py::dict wave_laws(const std::vector<fdtd::Material>& materials, fdtd::WaveLaw fdtd::Material::*wave) {
  std::vector<double> moduli, taus, attenuations, aims, reached;
  for (const fdtd::Material& material : materials) {
    const fdtd::WaveLaw& law = material.*wave;
    moduli.push_back(material.modulus(law));
    taus.push_back(law.tau);
    if (!law.is_lossy()) continue;
    attenuations.push_back(law.attenuation);
    aims.push_back(law.quality);
    for (const double frequency : fdtd::fitted_frequencies()) reached.push_back(law.quality_at(frequency));
  }
  using py::arg;
  return py::dict(arg("modulus") = to_array(moduli), arg("tau") = to_array(taus), arg("aim") = to_array(aims),
                  arg("attenuation") = to_array(attenuations), arg("reached") = to_array(reached));
}

py::dict describe_materials(const std::vector<fdtd::Material>& materials) {
  std::vector<double> densities;
  densities.reserve(materials.size());
  for (const fdtd::Material& material : materials) densities.push_back(material.density);
  return py::dict(py::arg("density") = to_array(densities), py::arg("p") = wave_laws(materials, &fdtd::Material::p),
                  py::arg("s") = wave_laws(materials, &fdtd::Material::s),
                  py::arg("band") = to_array(fdtd::fitted_frequencies()));
}

py::dict check_materials(const py::dict& given) {
  FdtdCall call(given);
  const FdtdMaterials checked = without_gil([&] { return read_fdtd_materials(call.arguments, {}, call.at_once); });
  py::dict result = describe_materials(checked.model.materials);
  result["step"] = checked.step_limit;
  result["is_valid"] = checked.has_valid_poisson_ratios;
  return result;
}

template <class Real>
py::dict named_volumes(std::span<const fdtd::Field> fields, std::vector<fdtd::Volume<Real>>& volumes) {
  py::dict named;
  for (std::size_t n = 0; n < volumes.size(); ++n) {
    const fdtd::Index size = volumes[n].box.end;
    named[py::str(fdtd_field_name(fields[n]))] = to_array(std::move(volumes[n].values), {size.begin(), size.end()});
  }
  return named;
}

template <class Real>
py::dict solve_in(const FdtdRun& run) {
  const fdtd::Problem& problem = run.plan().problem;
  const fdtd::Recording& recording = problem.recording;
  FdtdArrays<Real> arrays = [&] {
    Watch watch(py::bool_(!run.is_silent()));
    return without_gil(
        [&] { return solve_into_arrays<Real>(run, [&](int done) { watch("Solving ", done, problem.steps); }); });
  }();

  const std::vector<double> times = problem.times_of(problem.sensor_steps());
  py::dict sensors(py::arg("time") = to_array(times));
  for (std::size_t n = 0; n < arrays.traces.size(); ++n) {
    sensors[py::str(fdtd_field_name(recording.sensor_fields[n]))] =
        to_array(std::move(arrays.traces[n]), {recording.sensors.size(), times.size()});
  }
  using py::arg;
  return py::dict(arg("sensors") = sensors, arg("rms") = named_volumes(recording.map_fields, arrays.rms),
                  arg("peak") = named_volumes(recording.map_fields, arrays.peaks),
                  arg("last") = named_volumes<Real>(fdtd::all_fields, arrays.last),
                  arg("snapshots") = to_array(std::move(arrays.snapshots)),
                  arg("snapshot_times") = to_array(problem.times_of(problem.snapshot_steps())),
                  arg("loop_seconds") = arrays.loop_seconds);
}

/// `warn` is called with each warning before the run starts.
py::dict solve_fdtd(const py::dict& given, const py::function& warn) {
  FdtdCall call(given);
  const auto run =
      without_gil([&] { return std::make_unique<FdtdRun>(call.arguments, "", Communicator(), call.at_once); });
  for (const std::string& warning : call.arguments.diagnostics.warnings()) warn(warning);
  const auto report = [&](const std::string& text) {
    if (!run->is_silent()) py::print(text, py::arg("end") = "", py::arg("flush") = true);
  };
  report(run->opening_report());
  py::dict result = run->is_single() ? solve_in<float>(*run) : solve_in<double>(*run);
  report(run->closing_report(result["loop_seconds"].cast<double>()));

  const fdtd::Problem& problem = run->plan().problem;
  const std::vector<fdtd::Index>& sensors = problem.recording.sensors;
  const auto* indices = reinterpret_cast<const int*>(sensors.data());
  result["sensor_cells"] = to_array(std::vector<int>(indices, indices + 3 * sensors.size()), {sensors.size(), 3});
  result["materials"] = describe_materials(problem.model.materials);
  result["step"] = problem.time_step;
  result["steps"] = problem.steps;
  result["device"] = device_line(run->device().info());
  py::dict memory;
  for (const auto& [name, bytes] : run->memory()) memory[py::str(name)] = static_cast<std::int64_t>(bytes);
  result["memory"] = memory;
  return result;
}

py::list list_fdtd_devices(const std::string& backend) {
  py::list names;
  for (const std::string& name : fdtd_device_names(find_devices(backend))) names.append(name);
  return names;
}

const Submodule fdtd_submodule("fdtd", [](py::module_& module) {
  module.def("check_materials", check_materials);
  module.def("solve", solve_fdtd);
  module.def("list_devices", list_fdtd_devices);
});

}  // namespace
}  // namespace lehmann::python
