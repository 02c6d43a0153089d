/// An event's observations and results in memory, the same on every rank, for a caller that wants no files.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "app/event_run.hpp"
#include "formats/comparison.hpp"

namespace lehmann {

/// The values of all ranks, in their order.
template <class Value>
std::vector<Value> gathered_on_all(std::span<const Value> own, const Communicator& ranks) {
  if (ranks.size() == 1) return {own.begin(), own.end()};
  const std::span<const std::byte> bytes = std::as_bytes(own);
  std::vector<Value> all;
  for (const auto& message : ranks.exchange(std::vector(ranks.size(), std::vector(bytes.begin(), bytes.end())))) {
    const auto* first = reinterpret_cast<const Value*>(message.data());
    all.insert(all.end(), first, first + message.size() / sizeof(Value));
  }
  return all;
}

/// By station. Throws InputError, and adds to the run's warnings. It sends no messages.
std::vector<StationObservations> read_all_observations(RunDirectory& run, const GivenObservations& given);

struct EventRecord {
  std::vector<int> stations;          ///< Those in the mesh, as ascending indices into the run's.
  std::vector<std::string> channels;  ///< Three of displacement, and perhaps six of strain.
  std::vector<float> values;          ///< [station][channel][sample]
};

// All ranks take part in these, once the forward run is done.
EventRecord gather_record(const RunDirectory& run, const Simulation& simulation, const Communicator& ranks);
/// Compares the record with the observations. The windows are in the order of the stations.
std::vector<MeasuredWindow> gather_windows_on_all(AdjointPass& pass, const Communicator& ranks);
/// In place of that. `forces` are the misfit's derivatives by the record's displacement: [station][3][sample].
void add_adjoint_sources(const RunDirectory& run, EventRun& event, std::span<const float> forces,
                         const Communicator& ranks);

}  // namespace lehmann
