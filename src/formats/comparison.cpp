#include "formats/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "formats/adjoint_keys.hpp"
#include "formats/fields.hpp"
#include "io/output_file.hpp"

namespace lehmann {
namespace {

struct ListedWindow {
  Window window;
  Place place;
};
/// By station, and then by component.
using WindowTable = std::vector<std::map<char, std::vector<ListedWindow>>>;

constexpr const char* given_traces_name = "observed";

std::optional<InputText> window_text(const RunDirectory& run, const GivenObservations& given) {
  constexpr std::size_t longest_window_file = std::size_t{512} << 20;
  if (given.windows || run.parameters.text("WINDOW_FILE").empty()) return given.windows;
  const std::string file = (run.path / run.parameters.text("WINDOW_FILE")).lexically_normal();
  return InputText{file, read_text_file(file, longest_window_file)};
}

Window parse_window(const std::vector<std::string_view>& columns, const Place& place, const TimeGrid& grid,
                    Diagnostics& diagnostics) {
  constexpr Field begin_field{"begin", "s"}, end_field{"end", "s"}, weight_field{"weight", "", 0, 1e30};
  const std::size_t earlier_errors = diagnostics.errors().size();
  const Window window{begin_field.read(columns[2], place, "the window", diagnostics),
                      end_field.read(columns[3], place, "the window", diagnostics),
                      columns.size() > 4 ? weight_field.read(columns[4], place, "the window", diagnostics) : 1};
  constexpr int least_samples = 10;
  if (diagnostics.errors().size() == earlier_errors && window.end - window.begin < least_samples * grid.interval) {
    diagnostics.error(place, fmt::format("the window runs from {} to {} s", window.begin, window.end),
                      fmt::format("an end at least {:g} s after the beginning", least_samples * grid.interval));
  }
  return window;
}

WindowTable parse_window_table(const RunDirectory& run, const InputText& windows, Diagnostics& diagnostics) {
  const auto& [file, text] = windows;
  std::unordered_map<std::string, std::size_t> stations;
  for (std::size_t i = 0; i < run.stations.size(); ++i) stations[run.stations[i].code()] = i;
  WindowTable table(run.stations.size());
  for (const Line& line : content_lines(text)) {
    const Place place{file, line.number};
    const std::vector<std::string_view> columns = split_columns(trimmed(line.text.substr(0, line.text.find('#'))), 4);
    if (columns.size() != 4 && columns.size() != 5) {
      diagnostics.error(place, fmt::format("{} has {} columns", in_quotes(line.text), columns.size()),
                        "NET.STA, component, begin (s), end (s) and perhaps a weight");
      continue;
    }
    const auto station = stations.find(std::string(columns[0]));
    const std::string component = component_list(columns[1]);
    const Window window = parse_window(columns, place, run.output_grid, diagnostics);
    if (station == stations.end()) {
      diagnostics.error(place, fmt::format("the station {} is unknown", in_quotes(columns[0])),
                        "NET.STA of a station in " + run.stations_name);
    } else if (component.size() != 1) {
      diagnostics.error(place, fmt::format("the component {} is unknown", in_quotes(columns[1])), "N, E, R, T or Z");
    } else {
      table[station->second][component[0]].push_back({window, place});
    }
  }
  return table;
}

/// It is cut off a little outside the grid, which rings only far above any band that is measured.
std::vector<double> samples_on_grid(const StoredTrace& trace, const TimeGrid& grid) {
  if (is_same_grid(trace.grid, grid)) return {trace.samples.begin(), trace.samples.end()};
  const double coarser = std::max(trace.grid.interval, grid.interval), margin = 100 * coarser, nyquist = pi / coarser;
  const auto index_at = [&](double time) {
    return static_cast<int>(std::clamp<double>((time - trace.grid.start) / trace.grid.interval, 0, trace.grid.samples));
  };
  const int first = index_at(grid.start - margin), end = index_at(grid.end() + margin);
  const Resampler resampler({trace.grid.time(first), trace.grid.interval, end - first}, grid,
                            {0, nyquist, margin, [](double omega) { return omega; },
                             [=](double omega) { return roll_off(omega, 0.7 * nyquist, nyquist); }});
  return resampler(std::vector<double>(trace.samples.begin() + first, trace.samples.begin() + end));
}

/// The stored components that make up this one: itself, or the horizontals on the other axes. Empty if there are none.
std::string stored_parts(const TraceStore& store, const Station& station, char component) {
  if (store.has(station, component)) return {component};
  const std::string pair = component == 'R' || component == 'T' ? "NE" : "RT";
  return component != 'Z' && store.has(station, pair[0]) && store.has(station, pair[1]) ? pair : "";
}

Observation read_observation(const RunDirectory& run, const TraceStore& store, const Station& station,
                             const Bearing& path, char component) {
  const TimeGrid& grid = run.output_grid;
  Observation observation{component_direction(component, path), std::vector<float>(grid.samples), grid.start,
                          grid.end()};
  for (const char part : stored_parts(store, station, component)) {
    const StoredTrace trace = store.read(station, part);
    const double share = dot(component_direction(part, path), observation.direction);
    const std::vector<double> samples = samples_on_grid(trace, grid);
    for (int n = 0; n < grid.samples; ++n) observation.samples[n] += static_cast<float>(share * samples[n]);
    observation.begin = std::max(observation.begin, trace.grid.start);
    observation.end = std::min(observation.end, trace.grid.end());
    if (observation.begin >= observation.end) {
      throw InputError({trace.file}, "has no time in common with the record and the other horizontal");
    }
  }
  return observation;
}

void add_listed_windows(const RunDirectory& run, const std::vector<ListedWindow>& listed, Observation& observation) {
  const double slack = run.output_grid.interval;
  for (const auto& [window, place] : listed) {
    if (window.begin < observation.begin - slack || window.end > observation.end + slack) {
      throw InputError(place, fmt::format("the window runs from {} to {} s", window.begin, window.end),
                       fmt::format("times that both the record and the observation cover: {:g} to {:g} s",
                                   observation.begin, observation.end));
    }
    observation.windows.push_back(window);
  }
}

/// Without a table, each component that was observed has one window over all of its time.
StationObservations read_station_observations(const RunDirectory& run, const TraceStore& store,
                                              const WindowTable& table, const Focus& centroid, int index) {
  const Station& station = run.stations[index];
  const Bearing path = bearing(centroid, station, run.model.is_earth);
  StationObservations observations;
  for (const char component : component_list(run.parameters.text("MISFIT_COMPONENTS"))) {
    if (!table.empty() && !table[index].contains(component)) continue;
    if (stored_parts(store, station, component).empty()) {
      if (table.empty()) continue;
      throw InputError(table[index].at(component).front().place,
                       fmt::format("component {} of {} is not in {}", component, station.code(), store.name()),
                       "windows of traces that were observed");
    }
    Observation& observation = observations.traces.emplace_back(read_observation(run, store, station, path, component));
    observations.components += component;
    if (table.empty()) {
      observation.windows.push_back({observation.begin, observation.end});
    } else {
      add_listed_windows(run, table[index].at(component), observation);
    }
  }
  return observations;
}

}  // namespace

MisfitRule misfit_rule(const RunDirectory& run) {
  const auto [shortest, longest] = misfit_periods(run.parameters, run.physics.shortest_period);
  return {misfit_kind(run.parameters).value(), shortest, longest};
}

std::vector<StationObservations> read_observations(const RunDirectory& run, std::span<const int> stations,
                                                   Diagnostics& diagnostics, const GivenObservations& given) {
  const std::optional<InputText> windows = window_text(run, given);
  const WindowTable table = windows ? parse_window_table(run, *windows, diagnostics) : WindowTable();
  const TraceStore store = given.traces
                               ? TraceStore::of_given_traces(run, given_traces_name, *given.traces)
                               : TraceStore::of_observations(run, run.path / run.parameters.text("OBSERVED_PATH"));
  const Focus centroid = run.event.centroid().location;
  std::vector<StationObservations> read(stations.size());
  store.read_each(
      read.size(),
      [&](std::size_t i) { read[i] = read_station_observations(run, store, table, centroid, stations[i]); },
      diagnostics);
  return read;
}

void check_observed_coverage(const RunDirectory& run, const std::vector<StationObservations>& observations,
                             Diagnostics& diagnostics, const GivenObservations& given) {
  const auto is_unused = [](const StationObservations& station) { return station.traces.empty(); };
  const auto unused = static_cast<std::size_t>(std::ranges::count_if(observations, is_unused));
  const Place place = given.traces ? Place{} : run.parameters.place("OBSERVED_PATH");
  const std::string name = given.traces ? given_traces_name : run.parameters.statement("OBSERVED_PATH");
  if (unused == observations.size()) {
    const char* holder =
        given.traces ? "traces" : "a folder of files like NET.STA.BHZ.sac or NET.STA.MXZ.sem.ascii, or an ASDF file,";
    throw InputError(place, fmt::format("{} leaves nothing to measure", name),
                     fmt::format("{} with some of the stations, components and windows asked for", holder));
  }
  if (unused > 0 && !given.windows && run.parameters.text("WINDOW_FILE").empty()) {
    const auto first = std::ranges::find_if(observations, is_unused) - observations.begin();
    diagnostics.warning(place, fmt::format("{} has nothing for {} of the stations, first for {}", name, unused,
                                           run.stations[first].code()));
  }
}

std::filesystem::path misfit_table_path(const RunDirectory& run) { return run.output_folder() / "misfit.txt"; }

double write_misfit_table(const RunDirectory& run, std::vector<MeasuredWindow> windows) {
  std::ranges::stable_sort(windows, [](const auto& a, const auto& b) { return a.station < b.station; });
  double total = 0;
  std::string rows;
  for (const auto& [station, component, window, found] : windows) {
    total += found.misfit;
    rows += fmt::format("{:<12} {:>9} {:10.3f} {:10.3f} {:10.6g} {:16.9e} {:10.4f} {:11.5f} {:10.5f}\n",
                        run.stations[station].code(), component, window.begin, window.end, window.weight, found.misfit,
                        found.delay, found.correlation, found.amplitude);
  }
  const MisfitRule rule = misfit_rule(run);
  write_file(misfit_table_path(run),
             fmt::format("# total misfit = {:.9e}\n# {}, from {:g} to {:g} s\n"
                         "# station    component    begin_s      end_s     weight           misfit    delay_s "
                         "correlation  amplitude\n{}",
                         total, lower_case(run.parameters.text("MISFIT_TYPE")), rule.shortest_period,
                         rule.longest_period, rows));
  return total;
}

}  // namespace lehmann
