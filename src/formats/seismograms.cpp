#include "formats/seismograms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <stdexcept>

#include "base/parallel.hpp"
#include "formats/traces.hpp"

namespace lehmann {
namespace {

std::vector<std::unique_ptr<StationFiles>> station_formats(const RunDirectory& run) {
  const Parameters& parameters = run.parameters;
  std::vector<std::unique_ptr<StationFiles>> formats;
  const bool ascii = parameters.flag("OUTPUT_SEISMOS_ASCII_TEXT") && !parameters.flag("SAVE_ALL_SEISMOS_IN_ONE_FILE");
  if (ascii || parameters.flag("SAVE_SEISMOGRAMS_STRAIN")) formats.push_back(ascii_files(run, ascii));
  if (parameters.flag("OUTPUT_SEISMOS_SAC_BINARY") || parameters.flag("OUTPUT_SEISMOS_SAC_ALPHANUM")) {
    formats.push_back(sac_files(run));
  }
  return formats;
}

std::vector<std::unique_ptr<JointFile>> joint_formats(const RunDirectory& run, std::size_t stations) {
  const Parameters& parameters = run.parameters;
  std::vector<std::unique_ptr<JointFile>> formats;
  if (parameters.flag("OUTPUT_SEISMOS_ASCII_TEXT") && parameters.flag("SAVE_ALL_SEISMOS_IN_ONE_FILE")) {
    formats.push_back(parameters.flag("USE_BINARY_FOR_LARGE_FILE") ? joint_binary_file(run) : joint_text_file(run));
  }
  if (parameters.flag("OUTPUT_SEISMOS_3D_ARRAY")) formats.push_back(array_file(run, stations));
  if (parameters.flag("OUTPUT_SEISMOS_HDF5")) formats.push_back(hdf5_file(run, stations));
  if (parameters.flag("OUTPUT_SEISMOS_ASDF")) formats.push_back(asdf_file(run));
  return formats;
}

/// The displacement of some records, as one message.
std::vector<float> packed(std::span<const StationRecord> records, std::span<const std::size_t> which) {
  std::vector<float> message;
  for (const std::size_t i : which) {
    for (const Trace& trace : records[i].displacement()) message.append_range(trace.samples);
  }
  return message;
}

/// Fills the record's displacement from the front of such a message, and gives the rest.
std::span<const std::byte> unpack(std::span<const std::byte> message, std::size_t samples, StationRecord& record) {
  for (Trace& trace : std::span(record.traces).first(3)) {
    trace.samples.resize(samples);
    std::memcpy(trace.samples.data(), message.data(), samples * sizeof(float));
    message = message.subspan(samples * sizeof(float));
  }
  return message;
}

}  // namespace

SeismogramWriter::SeismogramWriter(const RunDirectory& run, const Communicator& ranks,
                                   const std::vector<int>& local_stations)
    : run_(run), ranks_(ranks), local_index_(run.stations.size(), -1) {
  std::vector<double> owner(run.stations.size(), ranks.size());
  for (std::size_t i = 0; i < local_stations.size(); ++i) {
    owner.at(local_stations[i]) = ranks.rank();
    local_index_[local_stations[i]] = static_cast<int>(i);
  }
  ranks.min(owner);
  owner_.assign_range(owner);
  for (std::size_t station = 0; station < owner_.size(); ++station) {
    if (owner_[station] < ranks.size()) kept_.push_back(static_cast<int>(station));
  }
}

void SeismogramWriter::write(const std::function<Seismogram(int)>& record, std::size_t batch_bytes) const {
  create_directories(run_.output_folder());
  const auto separate = station_formats(run_);
  const auto joint = ranks_.is_root() ? joint_formats(run_, kept_.size()) : std::vector<std::unique_ptr<JointFile>>();
  const bool gathers = ranks_.max(static_cast<double>(joint.size())) > 0;
  const Focus centroid = run_.event.centroid().location;
  const std::size_t samples = run_.output_grid.samples;

  // Batches follow the order of DATA/STATIONS, so the joint files do not depend on the number of ranks.
  const std::size_t station_bytes = 3 * samples * sizeof(float) + 1024;
  const std::size_t batch_size = gathers ? std::max<std::size_t>(1, batch_bytes / station_bytes) : kept_.size();
  for (std::size_t first = 0; first < kept_.size(); first += batch_size) {
    const std::span batch = std::span(kept_).subspan(first, std::min(batch_size, kept_.size() - first));
    std::map<int, std::vector<std::size_t>> shares;  // by rank, its places in the batch
    for (std::size_t i = 0; i < batch.size(); ++i) shares[owner_[batch[i]]].push_back(i);
    const std::vector<std::size_t>& own = shares[ranks_.rank()];

    std::vector<StationRecord> records(gathers ? batch.size() : 0);
    const auto write_station = [&](std::size_t n) {
      const int station = batch[own[n]];
      StationRecord made = make_record(run_, centroid, station, record(local_index_[station]));
      for (const Trace& trace : made.traces) {
        if (trace.samples.size() == samples) continue;
        throw std::logic_error(
            fmt::format("{} has {} of {} samples", made.name_of(trace), trace.samples.size(), samples));
      }
      for (const auto& format : separate) format->write(made);
      made.traces.resize(3);
      if (gathers) records[own[n]] = std::move(made);
    };
    parallel_for(own.size(), write_station, 1);
    if (!gathers) continue;

    if (!ranks_.is_root()) {
      if (!own.empty()) ranks_.send(0, std::as_bytes(std::span<const float>(packed(records, own))));
      continue;
    }
    for (const auto& [rank, share] : shares) {
      if (rank == 0) continue;
      const std::vector<std::byte> message = ranks_.receive(rank);
      std::span<const std::byte> rest = message;
      for (const std::size_t i : share) {
        records[i] = make_record(run_, centroid, batch[i], {});
        rest = unpack(rest, samples, records[i]);
      }
    }
    for (const auto& format : joint) format->append(records);
  }
  for (const auto& format : joint) format->commit();
  ranks_.barrier();
}

}  // namespace lehmann
