#include "formats/adjoint_sources.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/adjoint_keys.hpp"
#include "formats/stored_traces.hpp"

namespace lehmann {
namespace {

struct StationSources {
  std::vector<AdjointSource> sources;
  std::string retimed_file;  ///< One whose first time was overruled.
};

/// SPECFEM3D_GLOBE ignores the times, so scripts often count them from zero. A trace with a seismogram's length and
/// interval is therefore taken to have its start too.
TimeGrid intended_grid(const RunDirectory& run, const TimeGrid& stated) {
  for (const TimeGrid& own : {run.peer_grid, run.output_grid}) {
    const bool has_its_interval = std::abs(stated.interval - own.interval) < 1e-3 * own.interval;
    if (stated.samples == own.samples && has_its_interval) return own;
  }
  return stated;
}

void add_along(Vec3 direction, const std::vector<float>& samples, AdjointSource& source) {
  for (int axis = 0; axis < 3; ++axis) {
    if (direction[axis] == 0) continue;
    source.force[axis].resize(samples.size());
    for (std::size_t n = 0; n < samples.size(); ++n) {
      source.force[axis][n] += static_cast<float>(direction[axis] * samples[n]);
    }
  }
}

void check_components(const RunDirectory& run, const TraceStore& store, const Station& station) {
  const auto has_any = [&](std::string_view letters) {
    return std::ranges::any_of(letters, [&](char letter) { return store.has(station, letter); });
  };
  const Place place{station_file(run.path, run.parameters), station.line};
  if (!has_any(component_letters)) {
    throw InputError(place, fmt::format("station {} has no adjoint source in {}", station.code(), store.name()),
                     "a trace for at least one of the components N, E, R, T and Z");
  }
  if (has_any("NE") && has_any("RT")) {
    throw InputError(
        place, fmt::format("station {} has adjoint sources on two sets of axes in {}", station.code(), store.name()),
        "either N and E, or R and T");
  }
}

StationSources read_station_sources(const RunDirectory& run, const TraceStore& store, const Focus& centroid,
                                    int index) {
  const Station& station = run.stations[index];
  check_components(run, store, station);
  StationSources result;
  for (const char component : component_letters) {
    if (!store.has(station, component)) continue;
    const StoredTrace trace = store.read(station, component);
    if (std::ranges::all_of(trace.samples, [](float value) { return value == 0; })) continue;
    const TimeGrid grid = intended_grid(run, trace.grid);
    if (std::abs(grid.start - trace.grid.start) > grid.interval / 2) result.retimed_file = trace.file;
    if (result.sources.empty() || !is_same_grid(result.sources.back().grid, grid)) {
      result.sources.push_back({run.receivers[index], grid});
    }
    const Vec3 direction = component_direction(component, bearing(centroid, station, run.model.is_earth));
    add_along(direction, trace.samples, result.sources.back());
  }
  return result;
}

}  // namespace

std::vector<AdjointSource> read_adjoint_sources(const RunDirectory& run, std::span<const int> stations,
                                                Diagnostics& diagnostics) {
  const TraceStore store = TraceStore::of_adjoint_sources(run);
  const Focus centroid = run.event.centroid().location;
  std::vector<StationSources> read(stations.size());
  store.read_each(
      read.size(), [&](std::size_t i) { read[i] = read_station_sources(run, store, centroid, stations[i]); },
      diagnostics);

  std::vector<AdjointSource> sources;
  for (StationSources& station : read) std::ranges::move(station.sources, back_inserter(sources));
  const auto retimed = std::ranges::find_if(read, [](const auto& one) { return !one.retimed_file.empty(); });
  if (retimed != read.end()) {
    diagnostics.warning({retimed->retimed_file},
                        fmt::format("has a seismogram's length and interval but not its first time: it and any others "
                                    "like it are taken to start at {:g} s, as SPECFEM3D_GLOBE takes them",
                                    run.peer_grid.start));
  }
  if (sources.empty()) diagnostics.warning({store.name()}, "all adjoint sources are zero, and so will the results be");
  return sources;
}

}  // namespace lehmann
