/// `_core.solver`: a solver that stays on its device, for lehmann/solver.py.
#include "app/solver.hpp"

#include <pybind11/stl.h>

#include <map>

#include "app/changed_model.hpp"
#include "app/event_results.hpp"
#include "app/failures.hpp"
#include "app/input.hpp"
#include "binding.hpp"
#include "formats/adjoint_keys.hpp"

namespace lehmann::python {
namespace {

using Names = std::vector<std::string>;
/// A name for messages, and the text.
using OptionalText = std::optional<std::pair<std::string, std::string>>;

std::optional<InputText> input_text(const OptionalText& text) {
  return text ? std::optional(InputText{text->first, text->second}) : std::nullopt;
}

/// Without the GIL. Of bad input only one rank has the text, but each has to raise it.
template <class Work>
auto on_all_ranks(const Communicator& ranks, Work work) {
  const py::gil_scoped_release released;
  try {
    return work();
  } catch (const InputError& error) {
    const std::string_view own = error.what();
    const bool is_first = ranks.min(own.empty() ? ranks.size() : ranks.rank()) == ranks.rank();
    const std::vector<char> text = gathered_on_all<char>(is_first ? own : "", ranks);
    throw InputError(std::string(text.begin(), text.end()));
  }
}

py::list texts(const Names& list) {
  py::list result;
  for (const std::string& text : list) result.append(py::bytes(text).attr("decode")("utf-8", "replace"));
  return result;
}

/// As the fields of `Seismograms`, with its stations as tuples.
py::dict record_fields(const RunDirectory& run, EventRecord record) {
  py::list stations;
  const Focus centroid = run.event.centroid().location;
  for (const int index : record.stations) {
    const Station& station = run.stations[index];
    const Bearing path = bearing(centroid, station, run.model.is_earth);
    const py::list names = texts({station.network, station.name});
    stations.append(py::make_tuple(names[0], names[1], station.latitude, station.longitude, station.elevation,
                                   station.burial, path.distance, path.azimuth, path.back_azimuth));
  }
  const TimeGrid& grid = run.output_grid;
  const std::vector<std::size_t> shape{record.stations.size(), record.channels.size(),
                                       static_cast<std::size_t>(grid.samples)};
  using namespace py::literals;
  return py::dict("values"_a = to_array(std::move(record.values), shape), "stations"_a = stations,
                  "channels"_a = record.channels, "time_zero"_a = run.event.time_zero().microseconds,
                  "start"_a = grid.start, "interval"_a = grid.interval);
}

py::list window_rows(const RunDirectory& run, const std::vector<MeasuredWindow>& windows) {
  py::list rows;
  for (const auto& [station, component, window, found] : windows) {
    rows.append(py::make_tuple(run.stations[station].code(), component, window.begin, window.end, window.weight,
                               found.misfit, found.delay, found.correlation, found.amplitude));
  }
  return rows;
}

/// An event that has passed every check.
struct Job {
  std::unique_ptr<RunDirectory> run;
  AdjointInput input{.is_whole = true};
};

class Session {
 public:
  Session(Request request, const Communicator& ranks)
      : solver_(AcceptedInput(std::move(request), ranks), MeshSource::built, ranks),
        points_(solver_.problem(), ranks),
        model_(solver_, points_) {}

  [[nodiscard]] py::dict facts() const {
    const RunRecord& record = solver_.record();
    using namespace py::literals;
    return py::dict("device"_a = device_line(record.device), "elements"_a = record.elements,
                    "time_step"_a = solver_.time_step(), "periods"_a = valid_periods(solver_.run().physics),
                    "radius"_a = solver_.run().model.earth.reference().radius(), "rank"_a = ranks().rank(),
                    "ranks"_a = ranks().size(), "warnings"_a = texts(solver_.run().warnings));
  }

  [[nodiscard]] py::tuple places() const {
    PointPlaces places = without_gil([&] { return points_.places(); });
    return py::make_tuple(to_array(std::move(places.latitude)), to_array(std::move(places.longitude)),
                          to_array(std::move(places.depth)), to_array(std::move(places.volume)),
                          to_array(std::move(places.region)));
  }

  [[nodiscard]] py::object values(const std::string& name, bool of_first_model) const {
    return to_array(without_gil([&] { return model_.values(name, of_first_model); }));
  }

  void change(const std::map<std::string, py::object>& logarithms) {
    std::vector<ArrayView<float>> views;
    std::map<std::string, std::span<const float>> spans;
    for (const auto& [name, values] : logarithms) spans[name] = views.emplace_back(values).values();
    on_all_ranks(ranks(), [&] { model_.change(spans); });
  }

  [[nodiscard]] py::object smoothed(const py::handle& values, double horizontal, double vertical) const {
    const ArrayView<float> view(values);
    return to_array(on_all_ranks(
        ranks(), [&] { return points_.smoothed(view.values(), {horizontal, vertical}, solver_.backend()); }));
  }

  /// `places` has a row of latitude, longitude and depth for each.
  [[nodiscard]] py::object sampled(const py::handle& values, const py::handle& places) const {
    const ArrayView<float> view(values);
    const ArrayView<double> rows(places);
    const std::span foci(reinterpret_cast<const Focus*>(rows.values().data()), rows.values().size() / 3);
    return to_array(on_all_ranks(ranks(), [&] { return points_.sampled(view.values(), foci); }));
  }

  /// Each of `traces` is (network, station, location, channel, reference [µs], start [s], interval [s], samples).
  /// Without `compares`, a run of type 4 reads no observations.
  [[nodiscard]] Job read(const Names& overrides, const OptionalText& sources, const OptionalText& stations,
                         bool compares, const std::optional<std::vector<py::tuple>>& traces,
                         const OptionalText& windows) const {
    Request request = solver_.request();
    request.overrides.append_range(overrides);
    request.given.has_event = true;
    request.given.sources = input_text(sources);
    request.given.stations = input_text(stations);
    GivenObservations given{.windows = input_text(windows)};
    std::vector<ArrayView<float>> views;
    if (traces) given.traces.emplace();
    for (const py::tuple& trace : traces.value_or(std::vector<py::tuple>())) {
      const auto name = [&](int i) { return trace[i].cast<std::string>(); };
      const std::span<const float> samples = views.emplace_back(trace[7]).values();
      const TimeGrid grid{trace[5].cast<double>(), trace[6].cast<double>(), static_cast<int>(samples.size())};
      given.traces->push_back({name(0), name(1), name(2), name(3), {trace[4].cast<std::int64_t>()}, grid, samples});
    }
    Job job;
    on_all_ranks(ranks(), [&] {
      together(ranks(), [&] {
        job.run = std::make_unique<RunDirectory>(solver_.read_event(request));
        refuse_noise(*job.run);
        if (compares) job.input.observations = read_all_observations(*job.run, given);
      });
    });
    return job;
  }

  /// Returns the record, the windows, and the kernels of these names. Unless it is None, `differentiate` gets the
  /// record and returns the adjoint sources, in place of a comparison with observations.
  py::tuple run(Job& job, const Names& kernels, const py::object& differentiate, const py::object& progress) {
    const RunDirectory& run = *job.run;
    const bool is_forward = simulation_type(run.parameters) == SimulationType::forward;
    Watch watch(progress, ranks());
    std::optional<EventRun> event;
    const auto run_forward = [&] {
      event.emplace(solver_, run);
      if (!is_forward) event->prepare_adjoint(std::move(job.input));
      event->step_to_end([&, checked = 0](Simulation& simulation) mutable {
        if (const int due = report_step(run, simulation.time()); due > checked || simulation.is_done()) {
          checked = due;
          simulation.check_stability();
        }
        watch("Solving", simulation.steps_done(), simulation.steps());
      });
      return gather_record(run, event->simulation(), ranks());
    };
    const py::dict record = record_fields(run, on_all_ranks(ranks(), run_forward));
    std::vector<MeasuredWindow> windows;
    if (!differentiate.is_none()) {
      const ArrayView<float> forces(differentiate(record));
      without_gil([&] { add_adjoint_sources(run, *event, forces.values(), ranks()); });
    } else if (!is_forward) {
      windows = without_gil([&] { return gather_windows_on_all(*event->adjoint(), ranks()); });
    }
    py::dict found;
    if (!kernels.empty()) {
      AdjointPass& adjoint = *event->adjoint();
      const Sensitivity sensitivity = without_gil([&] {
        return adjoint.sensitivity([&, steps = adjoint.adjoint_steps()](int done) { watch("Adjoint", done, steps); });
      });
      for (const std::string& name : kernels) {
        found[name.c_str()] = to_array(without_gil([&] { return model_.kernel(name, sensitivity); }));
      }
    }
    return py::make_tuple(record, window_rows(run, windows), found);
  }

 private:
  [[nodiscard]] const Communicator& ranks() const { return solver_.ranks(); }

  static void refuse_noise(const RunDirectory& run) {
    if (run.parameters.integer("NOISE_TOMOGRAPHY") == 0) return;
    throw InputError(run.parameters.place("NOISE_TOMOGRAPHY"),
                     run.parameters.statement("NOISE_TOMOGRAPHY") + " needs the command line", "0 in Python");
  }

  Solver solver_;
  MeshPoints points_;
  ChangedModel model_;
};

/// `communicator` is as Fortran names it. Its ranks with the same `group` share a mesh.
std::unique_ptr<Session> open_session(const std::optional<std::string>& directory, const std::string& backend,
                                      const Names& overrides, std::optional<int> communicator, int group) {
  const Request request{.directory = directory.value_or("."),
                        .backend = backend,
                        .overrides = overrides,
                        .given = {.has_par_file = directory.has_value(), .has_event = false}};
  const Communicator ranks =
      without_gil([&] { return communicator ? Communicator::of(*communicator).split(group) : Communicator(); });
  return on_all_ranks(ranks, [&] { return std::make_unique<Session>(request, ranks); });
}

const Submodule solver_submodule("solver", [](py::module_& module) {
  module.def("check_parameter", check_model_parameter);
  py::class_<Job>(module, "Job").def("warnings", [](const Job& job) { return texts(job.run->warnings); });
  py::class_<Session>(module, "Session")
      .def(py::init(&open_session))
      .def("facts", &Session::facts)
      .def("places", &Session::places)
      .def("values", &Session::values)
      .def("change", &Session::change)
      .def("smoothed", &Session::smoothed)
      .def("sampled", &Session::sampled)
      .def("read", &Session::read)
      .def("run", &Session::run);
});

}  // namespace
}  // namespace lehmann::python
