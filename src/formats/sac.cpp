/// SAC files, binary and text, of header version 6 (Goldstein et al. 2003).
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <numeric>

#include "formats/stored_traces.hpp"
#include "formats/traces.hpp"
#include "io/output_file.hpp"
#include "io/text.hpp"

namespace lehmann {
namespace sac {
namespace {

// The fields that we set, by the manual's names and at their places in the header's three parts.
// clang-format off
enum Real {
  DELTA = 0, DEPMIN = 1, DEPMAX = 2, SCALE = 3, B = 5, E = 6, O = 7, STLA = 31, STLO = 32, STEL = 33, STDP = 34,
  EVLA = 35, EVLO = 36, EVDP = 38, USER0 = 40, USER1 = 41, USER2 = 42, DEPMEN = 56, CMPAZ = 57, CMPINC = 58,
};
enum Integer {
  NZYEAR = 0, NZJDAY = 1, NZHOUR = 2, NZMIN = 3, NZSEC = 4, NZMSEC = 5, NVHDR = 6, NPTS = 9, IFTYPE = 15, IDEP = 16,
  IZTYPE = 17, IEVTYP = 22, LEVEN = 35, LPSPOL = 36, LOVROK = 37, LCALDA = 38,
};
enum Text { KSTNM = 0, KEVNM = 8, KHOLE = 24, KUSER0 = 136, KUSER1 = 144, KUSER2 = 152, KCMPNM = 160, KNETWK = 168 };
// clang-format on

constexpr int undefined = -12345;
constexpr int time_series = 1, displacement = 6, origin_time = 11, earthquake = 40;

/// Five numbers to a line.
template <class Range>
void append_cards(std::string& text, fmt::format_string<const typename Range::value_type&> format,
                  const Range& values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    fmt::format_to(std::back_inserter(text), format, values[i]);
    if (i % 5 == 4 || i + 1 == values.size()) text += '\n';
  }
}

class Header {
 public:
  Header() {
    reals_.fill(undefined);
    integers_.fill(undefined);
    for (std::size_t at = 0; at < text_bytes; at += 8) texts_ += at == KEVNM + 8 ? "        " : "-12345  ";
  }

  /// The numbers of a binary header in this machine's byte order.
  explicit Header(std::string_view bytes) {
    std::memcpy(reals_.data(), bytes.data(), sizeof(reals_));
    std::memcpy(integers_.data(), bytes.data() + sizeof(reals_), sizeof(integers_));
  }

  [[nodiscard]] float get(Real field) const { return reals_[field]; }
  [[nodiscard]] int get(Integer field) const { return integers_[field]; }

  void set(Real field, double value) { reals_[field] = static_cast<float>(value); }
  void set(Integer field, int value) { integers_[field] = value; }
  /// Cut to the field's width. SAC knows only printable ASCII.
  void set(Text field, std::string value) {
    value.resize(field == KEVNM ? 16 : 8, ' ');
    std::ranges::replace_if(value, [](char c) { return c < ' ' || c > '~'; }, '?');
    texts_.replace(field, value.size(), value);
  }

  [[nodiscard]] std::string binary() const {
    return std::string(bytes_of(reals_)).append(bytes_of(integers_)) + texts_;
  }

  [[nodiscard]] std::string text() const {
    std::string cards;
    append_cards(cards, "{:15.7e}", reals_);
    append_cards(cards, "{:10}", integers_);
    for (std::size_t at = 0; at < text_bytes; at += 24) cards += texts_.substr(at, 24) + '\n';
    return cards;
  }

 private:
  static constexpr std::size_t text_bytes = 192;
  std::array<float, 70> reals_{};
  std::array<std::int32_t, 40> integers_{};
  std::string texts_;
};

/// What all traces of a run share.
Header run_header(const RunDirectory& run) {
  Header header;
  header.set(NVHDR, 6);
  header.set(IFTYPE, time_series);
  header.set(IDEP, displacement);
  header.set(SCALE, 1e9);  // SAC's unit of displacement is the nanometre; the samples are in metres
  for (const Integer logical : {LEVEN, LPSPOL, LOVROK, LCALDA}) header.set(logical, 1);

  header.set(DELTA, run.output_grid.interval);
  header.set(NPTS, run.output_grid.samples);
  header.set(B, run.output_grid.start);
  header.set(E, run.output_grid.end());
  header.set(O, 0);
  header.set(IZTYPE, origin_time);
  if (!run.event.is_force) {
    const Date date = run.event.time_zero().date();
    header.set(NZYEAR, date.year);
    header.set(NZJDAY, date.day_of_year);
    header.set(NZHOUR, date.hour);
    header.set(NZMIN, date.minute);
    header.set(NZSEC, date.second);
    header.set(NZMSEC, date.microsecond / 1000);
  }

  const PointSource centroid = run.event.centroid();
  header.set(IEVTYP, earthquake);
  header.set(KEVNM, run.event.name);
  header.set(EVLA, centroid.location.latitude);
  header.set(EVLO, centroid.location.longitude);
  header.set(EVDP, centroid.location.depth);
  header.set(USER0, centroid.half_duration);
  header.set(USER1, run.physics.shortest_period);
  header.set(USER2, 500);  // the longest period to trust [s], as SPECFEM3D_GLOBE states it
  header.set(KHOLE, lower_case(run.parameters.text("MODEL")).starts_with("1d") ? "S1" : "S3");
  header.set(KUSER0, "SY");
  header.set(KUSER1, "Lehmann");
  header.set(KUSER2, LEHMANN_VERSION);
  return header;
}

/// When the header's times count from [s after `time_zero`]. Without a date, the origin marker O is time zero.
double reference_time(const Header& header, const std::string& file, const Instant& time_zero) {
  if (header.get(NZYEAR) == undefined) return header.get(O) == undefined ? 0 : -header.get(O);
  const std::optional<Instant> new_year = Instant::midnight(header.get(NZYEAR), 1, 1);
  if (!new_year) throw InputError({file}, fmt::format("has the year {}", header.get(NZYEAR)), "a date, or none");
  const double hours = 24 * (header.get(NZJDAY) - 1.0) + header.get(NZHOUR);
  const double seconds = 60 * (60 * hours + header.get(NZMIN)) + header.get(NZSEC) + 1e-3 * header.get(NZMSEC);
  return 1e-6 * static_cast<double>(new_year->microseconds - time_zero.microseconds) + seconds;
}

class Files : public StationFiles {
 public:
  explicit Files(const RunDirectory& run)
      : folder_(run.output_folder()),
        shared_(run_header(run)),
        as_binary_(run.parameters.flag("OUTPUT_SEISMOS_SAC_BINARY")),
        as_text_(run.parameters.flag("OUTPUT_SEISMOS_SAC_ALPHANUM")) {}

  void write(const StationRecord& record) const override {
    for (const Trace& trace : record.displacement()) {
      const Header header = header_of(*record.station, trace);
      if (as_binary_)
        write_file(folder_ / (record.name_of(trace) + ".sac"), header.binary().append(bytes_of(trace.samples)));
      if (as_text_) {
        std::string text = header.text();
        append_cards(text, "{:15.7e}", trace.samples);
        write_file(folder_ / (record.name_of(trace) + ".sacan"), text);
      }
    }
  }

 private:
  [[nodiscard]] Header header_of(const Station& station, const Trace& trace) const {
    Header header = shared_;
    header.set(KSTNM, station.name);
    header.set(KNETWK, station.network);
    header.set(STLA, station.latitude);
    header.set(STLO, station.longitude);
    header.set(STEL, station.elevation);
    header.set(STDP, station.burial);
    header.set(KCMPNM, trace.channel);
    header.set(CMPAZ, trace.azimuth);
    header.set(CMPINC, trace.inclination);
    const std::vector<float>& samples = trace.samples;
    header.set(DEPMIN, *std::ranges::min_element(samples));
    header.set(DEPMAX, *std::ranges::max_element(samples));
    header.set(DEPMEN, std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size()));
    return header;
  }

  std::filesystem::path folder_;
  Header shared_;
  bool as_binary_, as_text_;
};

}  // namespace
}  // namespace sac

StoredTrace read_sac(const std::string& file, const Instant& time_zero) {
  using namespace sac;
  constexpr std::size_t header_bytes = 632, word = 4;
  std::string bytes = read_file(file, longest_trace_file);
  const auto is_sac = [&] {
    const int version = bytes.size() < header_bytes ? 0 : Header(bytes).get(NVHDR);
    return version == 6 || version == 7;
  };
  if (!is_sac()) {
    for (std::size_t at = 0; at + word <= bytes.size(); at += word) std::reverse(&bytes[at], &bytes[at + word]);
  }
  if (!is_sac() || Header(bytes).get(IFTYPE) != time_series || Header(bytes).get(LEVEN) == 0) {
    throw InputError({file}, "is not a seismogram in SAC's binary format",
                     "an even time series of header version 6 or 7");
  }
  const Header header(bytes);
  const std::size_t present = (bytes.size() - header_bytes) / word;
  if (header.get(NPTS) < 0 || static_cast<std::size_t>(header.get(NPTS)) > present) {
    throw InputError({file}, fmt::format("is cut short: it has {} of {} samples", present, header.get(NPTS)));
  }
  const TimeGrid grid{reference_time(header, file, time_zero) + header.get(B), header.get(DELTA), header.get(NPTS)};
  StoredTrace trace{file, grid, std::vector<float>(grid.samples)};
  std::copy_n(&bytes[header_bytes], word * grid.samples, reinterpret_cast<char*>(trace.samples.data()));
  return trace;
}

std::unique_ptr<StationFiles> sac_files(const RunDirectory& run) { return std::make_unique<sac::Files>(run); }

}  // namespace lehmann
