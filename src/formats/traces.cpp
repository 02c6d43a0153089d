#include "formats/traces.hpp"

#include <cmath>

#include "formats/time_grid.hpp"

namespace lehmann {
namespace {

/// Turns two horizontal traces, the second 90° clockwise of the first, further clockwise by `angle` degrees.
void turn_clockwise(Trace& first, Trace& second, double angle) {
  const double cosine = std::cos(angle * degree), sine = std::sin(angle * degree);
  for (std::size_t n = 0; n < first.samples.size(); ++n) {
    const double along = first.samples[n], across = second.samples[n];
    first.samples[n] = static_cast<float>(cosine * along + sine * across);
    second.samples[n] = static_cast<float>(cosine * across - sine * along);
  }
  for (Trace* trace : {&first, &second}) trace->azimuth = std::fmod(trace->azimuth + angle, 360);
}

}  // namespace

std::array<std::string, 3> displacement_channels(const RunDirectory& run) {
  const std::string prefix = {band_letter(run.output_grid.interval), 'X'};
  if (run.parameters.flag("ROTATE_SEISMOGRAMS_RT")) return {prefix + 'R', prefix + 'T', prefix + 'Z'};
  return {prefix + 'N', prefix + 'E', prefix + 'Z'};
}

StationRecord make_record(const RunDirectory& run, const Focus& centroid, int station, Seismogram seismogram) {
  StationRecord record{&run.stations[station], bearing(centroid, run.stations[station], run.model.is_earth)};
  const auto [first, second, vertical] = displacement_channels(run);
  record.traces.push_back({first, 0, 90, std::move(seismogram.displacement[0])});
  record.traces.push_back({second, 90, 90, std::move(seismogram.displacement[1])});
  record.traces.push_back({vertical, 0, 0, std::move(seismogram.displacement[2])});
  if (run.parameters.flag("ROTATE_SEISMOGRAMS_RT")) {
    turn_clockwise(record.traces[0], record.traces[1], record.bearing.back_azimuth + 180);
  }

  if (run.parameters.flag("SAVE_SEISMOGRAMS_STRAIN")) append_strain(seismogram, record);
  return record;
}

void append_strain(Seismogram& seismogram, StationRecord& record) {
  constexpr std::array channels = {"SNN", "SEE", "SZZ", "SNE", "SNZ", "SEZ"};
  for (std::size_t i = 0; i < channels.size(); ++i) {
    record.traces.push_back({.channel = channels[i], .samples = std::move(seismogram.strain[i])});
  }
}

}  // namespace lehmann
