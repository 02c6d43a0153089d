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

py::dict wave_laws(const std::vector<fdtd::Material>& materials, fdtd::WaveLaw fdtd::Material::* wave) {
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
  py::dict result = describe_materials(checked.materials);
  result["step"] = checked.step_limit;
  result["is_valid"] = checked.has_valid_poisson_ratios;
  return result;
}

py::dict run_to_end(const FdtdRun& run) {
  const fdtd::Problem& problem = run.plan().problem;
  Watch watch(py::bool_(!run.is_silent()));
  const FdtdArrays arrays =
      without_gil([&] { return solve_into_arrays(run, [&](int done) { watch("Solving ", done, problem.steps); }); });

  const auto for_numpy = [&](const FdtdArray& array) {
    const auto count = static_cast<py::ssize_t>(NamedArgument{array.shape}.size());
    const bool is_single = run.is_single();
    return array_of({array.values, array.values.get(), is_single ? "f" : "d", is_single ? 4 : 8, count}, array.shape);
  };
  const auto by_name = [&](const std::map<fdtd::Field, FdtdArray>& fields) {
    py::dict named;
    for (const auto& [field, array] : fields) named[py::str(fdtd_field_name(field))] = for_numpy(array);
    return named;
  };
  using py::arg;
  return py::dict(arg("sensors") = by_name(arrays.traces), arg("rms") = by_name(arrays.rms),
                  arg("peak") = by_name(arrays.peaks), arg("last") = by_name(arrays.last),
                  arg("snapshots") = for_numpy(arrays.snapshots),
                  arg("sensor_times") = to_array(problem.times_of(problem.sensor_steps())),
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
  py::dict result = run_to_end(*run);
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
