/// Seismograms as whole arrays: the Fortran array (component, station, time), and HDF5's [station][time] by channel.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "formats/recipe.hpp"
#include "formats/traces.hpp"
#include "io/fortran_records.hpp"
#include "io/hdf5.hpp"

namespace lehmann {
namespace {

/// Time is the slowest index, so a batch of stations is a short piece of every row. The rows are shared out among as
/// few records as can hold them.
class FortranArray : public JointFile {
 public:
  FortranArray(const RunDirectory& run, std::size_t stations)
      : run_(run),
        file_(run.output_folder() / "array_seismograms_node_00000.bin"),
        rows_(run.output_grid.samples),
        row_bytes_(stations * point_bytes),
        rows_per_record_(longest_record / std::max(row_bytes_, point_bytes)) {}

  void append(std::span<const StationRecord> records) override {
    // The array is never rotated: each station's first trace is turned back to north.
    std::vector<std::array<double, 2>> turns;
    for (const StationRecord& record : records) {
      turns.push_back({std::cos(record.traces[0].azimuth * degree), std::sin(record.traces[0].azimuth * degree)});
      station_list_ += "# " + record.station->code() + '\n';
    }
    std::vector<float> piece(3 * records.size());
    for (std::size_t row = 0; row < rows_; ++row) {
      for (std::size_t i = 0; i < records.size(); ++i) {
        const std::vector<Trace>& traces = records[i].traces;
        const auto [cosine, sine] = turns[i];
        piece[3 * i] = static_cast<float>(cosine * traces[0].samples[row] - sine * traces[1].samples[row]);
        piece[3 * i + 1] = static_cast<float>(sine * traces[0].samples[row] + cosine * traces[1].samples[row]);
        piece[3 * i + 2] = traces[2].samples[row];
      }
      file_.write_at(offset_of(row) + written_ * point_bytes, bytes_of(piece));
    }
    written_ += records.size();
  }

  void commit() override {
    for (std::size_t row = 0; row < rows_; row += rows_per_record_) {
      const std::size_t bytes = std::min(rows_per_record_, rows_ - row) * row_bytes_;
      file_.write_at(offset_of(row) - record_marker_bytes, record_marker(bytes));
      file_.write_at(offset_of(row) + bytes, record_marker(bytes));
    }
    write_file(run_.output_folder() / "array_stations_node_00000.txt", station_list_);
    write_file(run_.output_folder() / "seismogram_stats.txt",
               fmt::format(" DT0= {:.12g}\n NSTEP0= {}\n DT= {:.12g}\n NSTEP= {}\n", run_.peer_grid.interval,
                           run_.peer_grid.samples, run_.output_grid.interval, run_.output_grid.samples));
    file_.commit();
  }

 private:
  static constexpr std::size_t point_bytes = 3 * sizeof(float);

  [[nodiscard]] std::size_t offset_of(std::size_t row) const {
    return row * row_bytes_ + (2 * (row / rows_per_record_) + 1) * record_marker_bytes;
  }

  const RunDirectory& run_;
  OutputFile file_;
  std::size_t rows_, row_bytes_, rows_per_record_;
  std::size_t written_ = 0;
  std::string station_list_;
};

class ChannelArrays : public JointFile {
 public:
  ChannelArrays(const RunDirectory& run, std::size_t stations)
      : file_(run.output_folder() / "seismograms.h5", hdf5::Checksums::of_datasets) {
    constexpr int format_version = 1;
    file_.root().set_integer("format_version", format_version);
    file_.root().set_text("recipe", recipe_text(result_recipe(run)));
    std::vector<double> times(run.output_grid.samples);
    for (int n = 0; n < run.output_grid.samples; ++n) times[n] = run.output_grid.time(n);
    file_.root().write("time", times).set_text("time_zero", run.event.time_zero().iso());
    for (const std::string& channel : displacement_channels(run)) {
      channels_.push_back(file_.root().create_dataset(channel, hdf5::Type::float32, {stations, times.size()}));
    }
  }

  void append(std::span<const StationRecord> records) override {
    for (const StationRecord& record : records) {
      for (std::size_t i = 0; i < channels_.size(); ++i)
        channels_[i].write_rows(names_.size(), record.traces[i].samples);
      names_.push_back(record.station->name);
      networks_.push_back(record.station->network);
      distances_.push_back(static_cast<float>(record.bearing.distance));
    }
  }

  void commit() override {
    file_.root().write_texts("stations", names_);
    file_.root().write_texts("networks", networks_);
    file_.root().write("dists", distances_);
    file_.commit();
  }

 private:
  hdf5::NewFile file_;
  std::vector<hdf5::Dataset> channels_;
  std::vector<std::string> names_, networks_;
  std::vector<float> distances_;
};

}  // namespace

std::unique_ptr<JointFile> array_file(const RunDirectory& run, std::size_t stations) {
  return std::make_unique<FortranArray>(run, stations);
}

std::unique_ptr<JointFile> hdf5_file(const RunDirectory& run, std::size_t stations) {
  return std::make_unique<ChannelArrays>(run, stations);
}

}  // namespace lehmann
