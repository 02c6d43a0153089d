/// Writes a run's seismograms in every format that its Par_file asks for.
#pragma once

#include <functional>
#include <vector>

#include "base/communicator.hpp"
#include "formats/run_directory.hpp"

namespace lehmann {

/// Every rank constructs one and calls `write`. `run` and `ranks` have to outlive it.
class SeismogramWriter {
 public:
  /// `local_stations` are this rank's, as indices into `run.stations`. A station that no rank has gets no output.
  SeismogramWriter(const RunDirectory& run, const Communicator& ranks, const std::vector<int>& local_stations);

  /// The stations that some rank has, ascending.
  [[nodiscard]] const std::vector<int>& kept_stations() const { return kept_; }

  /// `record(i)` gives the seismogram of `local_stations[i]` on `run.output_grid`, along the axes of its receiver, with
  /// strain if SAVE_SEISMOGRAMS_STRAIN is set. It is called once for each, from many threads at once. At most about
  /// `batch_bytes` of seismograms are held at a time.
  void write(const std::function<Seismogram(int)>& record, std::size_t batch_bytes = std::size_t{128} << 20) const;

 private:
  const RunDirectory& run_;
  const Communicator& ranks_;
  std::vector<int> kept_;
  std::vector<int> owner_, local_index_;  ///< By station.
};

}  // namespace lehmann
