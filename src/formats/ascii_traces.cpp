/// Seismograms as lines of time and value: a file for each trace, or all in one, as text or as Fortran records.
#include <algorithm>
#include <functional>

#include "base/parallel.hpp"
#include "formats/columns.hpp"
#include "formats/traces.hpp"
#include "io/fortran_records.hpp"

namespace lehmann {
namespace {

class AsciiFiles : public StationFiles {
 public:
  AsciiFiles(const RunDirectory& run, bool with_displacement)
      : folder_(run.output_folder()), times_(run.output_grid), first_trace_(with_displacement ? 0 : 3) {}

  void write(const StationRecord& record) const override {
    thread_local std::string text;  // fresh memory for each file would cost as much as the formatting
    for (const Trace& trace : std::span(record.traces).subspan(first_trace_)) {
      text.clear();
      times_.append_lines(trace.samples, text);
      write_file(folder_ / (record.name_of(trace) + ".ascii"), text);
    }
  }

 private:
  std::filesystem::path folder_;
  TimeColumn times_;
  std::size_t first_trace_;
};

/// One trace after the other, each as its name and then its samples.
class AllSeismograms : public JointFile {
 public:
  using Encoder = std::function<void(const std::string& name, std::span<const float> samples, std::string& bytes)>;

  AllSeismograms(const RunDirectory& run, const std::string& extension, Encoder encode)
      : file_(run.output_folder() /
              ((run.parameters.flag("WRITE_SEISMOGRAMS_BY_MAIN") ? "all_seismograms__main"
                                                                 : "all_seismograms__node_00000") +
               extension)),
        encode_(std::move(encode)) {}

  void append(std::span<const StationRecord> records) override {
    constexpr std::size_t at_once = 32;  // encoded, a record is several times as large
    for (std::size_t first = 0; first < records.size(); first += at_once) {
      std::vector<std::string> pieces(std::min(at_once, records.size() - first));
      const auto encode_record = [&](std::size_t i) {
        const StationRecord& record = records[first + i];
        for (const Trace& trace : record.displacement()) encode_(record.name_of(trace), trace.samples, pieces[i]);
      };
      parallel_for(pieces.size(), encode_record, 1);
      for (const std::string& piece : pieces) file_.append(piece);
    }
  }

  void commit() override { file_.commit(); }

 private:
  OutputFile file_;
  Encoder encode_;
};

}  // namespace

std::unique_ptr<StationFiles> ascii_files(const RunDirectory& run, bool with_displacement) {
  return std::make_unique<AsciiFiles>(run, with_displacement);
}

std::unique_ptr<JointFile> joint_text_file(const RunDirectory& run) {
  const auto encode = [times = TimeColumn(run.output_grid)](const std::string& name, std::span<const float> samples,
                                                            std::string& text) {
    text += name + '\n';
    times.append_lines(samples, text);
  };
  return std::make_unique<AllSeismograms>(run, ".ascii", encode);
}

std::unique_ptr<JointFile> joint_binary_file(const RunDirectory& run) {
  const auto encode = [grid = run.output_grid](std::string name, std::span<const float> samples, std::string& bytes) {
    constexpr std::size_t name_length = 512;
    name.resize(name_length, ' ');
    append_record(bytes, name);
    for (int n = 0; n < grid.samples; ++n)
      append_record(bytes, bytes_of(std::array{static_cast<float>(grid.time(n)), samples[n]}));
  };
  return std::make_unique<AllSeismograms>(run, ".bin", encode);
}

}  // namespace lehmann
