/// What the formats of seismograms share: a station's traces with their names, and the interface of a format.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/geography.hpp"
#include "formats/run_directory.hpp"

namespace lehmann {

struct Trace {
  std::string channel;     ///< MXZ or the like; SNE or the like for strain.
  double azimuth = 0;      ///< Clockwise from north [degrees].
  double inclination = 0;  ///< From straight up [degrees].
  std::vector<float> samples;
};

/// All that is written of one station.
struct StationRecord {
  const Station* station = nullptr;
  Bearing bearing;  ///< From the centroid.
  /// Displacement: north, east and up, or radial, transverse and up. Then, if asked for, six of strain, never rotated.
  std::vector<Trace> traces;

  [[nodiscard]] std::span<const Trace> displacement() const { return std::span(traces).first(3); }
  /// NET.STA.MXZ.sem
  [[nodiscard]] std::string name_of(const Trace& trace) const { return station->code() + "." + trace.channel + ".sem"; }
};

/// MXN, MXE and MXZ, or MXR, MXT and MXZ. The first letter follows the sampling.
std::array<std::string, 3> displacement_channels(const RunDirectory& run);

/// `seismogram` is on the axes north, east and up. With psi = back azimuth + 180°, ROTATE_SEISMOGRAMS_RT gives
///
///     R = N cos psi + E sin psi,    T = -N sin psi + E cos psi
StationRecord make_record(const RunDirectory& run, const Focus& centroid, int station, Seismogram seismogram);

/// Moves the six strains out of a seismogram on the axes north, east and up.
void append_strain(Seismogram& seismogram, StationRecord& record);

/// A format with files of its own for each station.
class StationFiles {
 public:
  virtual ~StationFiles() = default;
  /// Called from many threads at once.
  virtual void write(const StationRecord& record) const = 0;
};

/// A format that joins many stations in one file.
class JointFile {
 public:
  virtual ~JointFile() = default;
  /// The next stations, in the order of DATA/STATIONS.
  virtual void append(std::span<const StationRecord> records) = 0;
  virtual void commit() = 0;
};

// The formats. docs/files.md describes them.

/// Strain if the record has it, and displacement if `with_displacement`.
std::unique_ptr<StationFiles> ascii_files(const RunDirectory& run, bool with_displacement);
std::unique_ptr<StationFiles> sac_files(const RunDirectory& run);

std::unique_ptr<JointFile> joint_text_file(const RunDirectory& run);
std::unique_ptr<JointFile> joint_binary_file(const RunDirectory& run);
std::unique_ptr<JointFile> array_file(const RunDirectory& run, std::size_t stations);
std::unique_ptr<JointFile> hdf5_file(const RunDirectory& run, std::size_t stations);
std::unique_ptr<JointFile> asdf_file(const RunDirectory& run);

}  // namespace lehmann
