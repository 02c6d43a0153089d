/// `_core.flow`: a mantle that stays on its device, for lehmann/flow.py.
#include <pybind11/stl.h>

#include "app/flow_run.hpp"
#include "binding.hpp"
#include "flow/geoid.hpp"
#include "flow/node_fields.hpp"
#include "formats/flow_output.hpp"

namespace lehmann::python {
namespace {

std::unique_ptr<FlowRun> open_mantle(const std::string& file, const std::string& backend,
                                     const std::vector<std::string>& overrides) {
  return without_gil([&] { return std::make_unique<FlowRun>(FlowRequest{file, backend, overrides}, Communicator()); });
}

void advance_mantle(FlowRun& run, int steps, const py::object& progress) {
  Watch watch(progress);
  without_gil([&] {
    for (int step = 1; step <= steps; ++step) run.convection().advance(), watch("Convecting ", step, steps);
  });
}

void run_mantle(FlowRun& run, const py::object& progress) {
  Watch watch(progress);
  without_gil(
      [&] { run.run([&](const flow::Statistics& now) { watch("Convecting ", now.step, run.input().last_step); }); });
}

void restart_mantle(FlowRun& run, const py::handle& temperature) {
  const ArrayView<float> view(temperature);
  without_gil([&] {
    flow::set_temperature(run.convection(), view.values());
    run.convection().start();
  });
}

py::list mantle_history(FlowRun& run) {
  py::list rows;
  for (const flow::Statistics& s : run.convection().history()) {
    rows.append(py::make_tuple(s.step, s.time, s.vrms, s.mean_temperature, s.nusselt_top, s.nusselt_bottom,
                               s.effort.iterations, s.effort.passes));
  }
  return rows;
}

py::tuple mantle_fields(FlowRun& run) {
  flow::NodeFields fields = without_gil([&] { return flow::node_fields(run.convection()); });
  const std::size_t nodes = run.convection().mesh().nodes(), rows = run.convection().mesh().radial().rows();
  return py::make_tuple(
      to_array(std::move(fields.positions), {nodes, rows, 3}), to_array(std::move(fields.velocity), {nodes, rows, 3}),
      to_array(std::move(fields.temperature), {nodes, rows}), to_array(std::move(fields.viscosity), {nodes, rows}),
      to_array(std::move(fields.pressure), {nodes, rows}));
}

py::list mantle_geoid(FlowRun& run, int most_degree) {
  if (!run.input().problem.domain.is_global()) throw InputError({}, "a region has no geoid", "nproc_surf=12");
  const flow::Geoid geoid = without_gil([&] {
    return flow::find_geoid(run.convection().mesh(), run.convection().stokes(), run.input().scales, most_degree,
                            run.input().self_gravitates);
  });
  py::list arrays;
  for (const flow::Harmonics* field : {&geoid.total, &geoid.top_relief, &geoid.bottom_relief}) {
    std::vector<double> terms;
    for (const auto& pair : field->terms) terms.append_range(pair);
    arrays.append(to_array(std::move(terms), {field->terms.size(), 2}));
  }
  return arrays;
}

py::object synthesize_harmonics(int most_degree, const py::handle& terms, const py::handle& latitudes,
                                const py::handle& longitudes) {
  const ArrayView<double> given(terms), north(latitudes), east(longitudes);
  flow::Harmonics field{most_degree};
  for (std::size_t i = 0; i + 1 < given.values().size(); i += 2)
    field.terms.push_back({given.values()[i], given.values()[i + 1]});
  return to_array(without_gil([&] {
    std::vector<double> values(north.values().size());
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = field.at(direction_at(north.values()[i], east.values()[i]));
    return values;
  }));
}

const Submodule flow_submodule("flow", [](py::module_& module) {
  py::class_<FlowRun>(module, "Run")
      .def(py::init(&open_mantle))
      .def("warnings", &FlowRun::warnings)
      .def("description", &FlowRun::description)
      .def("start", &FlowRun::start, py::call_guard<py::gil_scoped_release>())
      .def("advance", advance_mantle)
      .def("run", run_mantle)
      .def("restart", restart_mantle)
      .def("history", mantle_history)
      .def("fields", mantle_fields)
      .def("geoid", mantle_geoid)
      .def("write_model", [](FlowRun& run, const std::string& path) {
        without_gil([&] { write_flow_as_model(path, run.input(), run.convection()); });
      });
  module.def("synthesize", synthesize_harmonics);
});

}  // namespace
}  // namespace lehmann::python
