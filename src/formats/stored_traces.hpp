/// Traces that a run reads, adjoint sources and observed seismograms, found by station and component.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/geography.hpp"
#include "formats/run_directory.hpp"

namespace lehmann {

inline constexpr std::size_t longest_trace_file = std::size_t{1} << 30;  ///< [bytes]

/// A component's direction on a receiver's axes, which are north, east and up.
Vec3 component_direction(char component, const Bearing& bearing);

/// Its times count from the seismograms' time zero.
struct StoredTrace {
  std::string file;  ///< For messages.
  TimeGrid grid;
  std::vector<float> samples;
};

/// A trace that a caller has in memory. The times of its grid count from `reference`.
struct GivenTrace {
  std::string network, station, location, channel;
  Instant reference;
  TimeGrid grid;
  std::span<const float> samples;
};

/// Whether the two have as many samples, and these are at the same times but for the rounding in a text file.
bool is_same_grid(const TimeGrid& first, const TimeGrid& second);

/// Times that rise evenly, and values. Throws InputError.
StoredTrace read_two_columns(const std::string& file);
/// Binary SAC, in either byte order. Throws InputError.
StoredTrace read_sac(const std::string& file, const Instant& time_zero);

/// An index of traces, which are read only when asked for. Each function throws InputError. `run` has to outlive it.
class TraceStore {
 public:
  /// SEM/NET.STA.MXZ.adj, or with READ_ADJSRC_ASDF the auxiliary data of SEM/adjoint.h5.
  static TraceStore of_adjoint_sources(const RunDirectory& run);
  /// A folder of files NET.STA[.LOC].CHA[.anything] that end in .sac or .ascii, or the waveforms of an ASDF file.
  static TraceStore of_observations(const RunDirectory& run, const std::filesystem::path& path);
  /// The traces have to outlive it.
  static TraceStore of_given_traces(const RunDirectory& run, const std::string& name,
                                    std::span<const GivenTrace> traces);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool has(const Station& station, char component) const;
  /// The run's own channel comes first; any other has to be the only one of its component.
  [[nodiscard]] StoredTrace read(const Station& station, char component) const;

  /// Calls `body(i)` for each i below `count`, on as many threads as may read at once, and collects the errors.
  void read_each(std::size_t count, const std::function<void(std::size_t)>& body, Diagnostics& diagnostics) const;

 private:
  struct Entry {
    std::string channel, file;
    std::function<StoredTrace(const std::string& file)> read;
  };

  TraceStore(const RunDirectory& run, const std::filesystem::path& path);
  void add(const std::string& code, Entry entry);
  /// `name` starts with NET.STA.CHA or NET.STA.LOC.CHA.
  void add_by_name(std::string_view name, Entry entry);
  [[nodiscard]] std::vector<std::string> file_names() const;
  void index_asdf_waveforms();
  void index_asdf_adjoint_sources();

  const RunDirectory& run_;
  std::string name_;
  bool is_hdf5_ = false;
  std::map<std::string, std::map<char, std::vector<Entry>>, std::less<>> entries_;  ///< By the run's stations' codes.
};

}  // namespace lehmann
