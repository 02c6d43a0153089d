#include "app/event_results.hpp"

#include <algorithm>
#include <numeric>

#include "base/parallel.hpp"
#include "formats/traces.hpp"

namespace lehmann {
namespace {

std::vector<int> recorded_stations(const Simulation& simulation, const Communicator& ranks) {
  return gathered_on_all<int>(own_stations(simulation), ranks);
}

std::vector<int> ascending(std::vector<int> list) {
  std::ranges::sort(list);
  return list;
}

std::size_t row_of(const std::vector<int>& sorted_stations, int station) {
  return std::ranges::lower_bound(sorted_stations, station) - sorted_stations.begin();
}

}  // namespace

std::vector<StationObservations> read_all_observations(RunDirectory& run, const GivenObservations& given) {
  std::vector<int> stations(run.stations.size());
  std::ranges::iota(stations, 0);
  Diagnostics diagnostics;
  std::vector<StationObservations> observations = read_observations(run, stations, diagnostics, given);
  diagnostics.throw_errors();
  check_observed_coverage(run, observations, diagnostics, given);
  run.warnings.append_range(diagnostics.warnings());
  return observations;
}

EventRecord gather_record(const RunDirectory& run, const Simulation& simulation, const Communicator& ranks) {
  const std::vector<int> own = own_stations(simulation), by_rank = recorded_stations(simulation, ranks);
  const Focus centroid = run.event.centroid().location;
  EventRecord record{ascending(by_rank)};
  if (by_rank.empty()) return record;
  for (const Trace& trace : make_record(run, centroid, by_rank.front(), {}).traces)
    record.channels.push_back(trace.channel);

  const std::size_t row = record.channels.size() * run.output_grid.samples;
  std::vector<float> rows(own.size() * row);
  const auto fill = [&](std::size_t i) {
    float* next = &rows[i * row];
    for (const Trace& trace : make_record(run, centroid, own[i], simulation.seismogram(i)).traces) {
      next = std::ranges::copy(trace.samples, next).out;
    }
  };
  parallel_for(own.size(), fill, 1);
  if (ranks.size() > 1) rows = gathered_on_all<float>(rows, ranks);
  record.values.resize(rows.size());
  for (std::size_t i = 0; i < by_rank.size(); ++i) {
    std::copy_n(&rows[i * row], row, &record.values[row_of(record.stations, by_rank[i]) * row]);
  }
  return record;
}

std::vector<MeasuredWindow> gather_windows_on_all(AdjointPass& pass, const Communicator& ranks) {
  std::vector<MeasuredWindow> windows = pass.measure();
  if (!ranks.is_root()) windows.clear();
  std::ranges::stable_sort(windows, [](const auto& a, const auto& b) { return a.station < b.station; });
  return gathered_on_all<MeasuredWindow>(windows, ranks);
}

void add_adjoint_sources(const RunDirectory& run, EventRun& event, std::span<const float> forces,
                         const Communicator& ranks) {
  const std::vector<int> stations = ascending(recorded_stations(event.simulation(), ranks));
  const std::size_t samples = run.output_grid.samples;
  if (forces.size() != stations.size() * 3 * samples)
    throw std::invalid_argument("the adjoint sources have another size than the record");
  const Focus centroid = run.event.centroid().location;
  for (const int station : own_stations(event.simulation())) {
    const Bearing path = bearing(centroid, run.stations[station], run.model.is_earth);
    const std::vector<float> silence(samples);
    AdjointSource source{run.receivers[station], run.output_grid, {silence, silence, silence}};
    const float* value = &forces[row_of(stations, station) * 3 * samples];
    for (const std::string& channel : displacement_channels(run)) {
      const Vec3 direction = component_direction(channel.back(), path);
      for (std::size_t n = 0; n < samples; ++n, ++value) {
        for (int axis = 0; axis < 3; ++axis) source.force[axis][n] += static_cast<float>(direction[axis] * *value);
      }
    }
    event.adjoint()->add_source(std::move(source));
  }
}

}  // namespace lehmann
