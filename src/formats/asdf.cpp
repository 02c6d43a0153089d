/// The Adaptable Seismic Data Format, version 1.0.0 (Krischer et al. 2016, Geophys. J. Int. 207, 1003-1011).
#include <fmt/format.h>

#include <cmath>
#include <ctime>

#include "formats/quakeml.hpp"
#include "formats/traces.hpp"
#include "io/hdf5.hpp"
#include "io/text.hpp"
#include "io/xml.hpp"

namespace lehmann {
namespace {

constexpr std::string_view synthetic_location = "S3";

/// Readers split ASDF's names at dots and at double underscores.
std::string asdf_code(std::string_view name) { return percent_encoded(name, !name.contains("__") ? "_-+" : "-+"); }

class AsdfFile : public JointFile {
 public:
  explicit AsdfFile(const RunDirectory& run)
      : file_(run.output_folder() / "synthetic.h5", hdf5::Checksums::of_datasets),
        waveforms_(file_.root().create_group("Waveforms")),
        start_(run.event.time_zero().after(run.output_grid.start)),
        sampling_rate_(1 / run.output_grid.interval),
        span_(start_.iso_seconds() + "__" +
              start_.after(run.output_grid.samples * run.output_grid.interval).iso_seconds()),
        event_(quakeml_identifier(run.event)),
        created_(Instant().after(static_cast<double>(std::time(nullptr))).iso()) {
    const hdf5::Group& root = file_.root();
    root.set_text("file_format", "ASDF");
    root.set_text("file_format_version", "1.0.0");
    root.create_group("AuxiliaryData");
    root.create_group("Provenance");
    root.write("QuakeML", quakeml(run.event), {}, hdf5::Growth::unlimited);
  }

  void append(std::span<const StationRecord> records) override {
    for (const StationRecord& record : records) {
      const std::string code = asdf_code(record.station->network) + "." + asdf_code(record.station->name);
      const hdf5::Group group = waveforms_.create_group(code);
      group.write("StationXML", station_xml(record), {}, hdf5::Growth::unlimited);
      for (const Trace& trace : record.displacement()) {
        const std::string name = fmt::format("{}.{}.{}__{}__synthetic", code, synthetic_location, trace.channel, span_);
        const hdf5::Dataset waveform = group.write(name, trace.samples, {}, hdf5::Growth::unlimited);
        waveform.set_integer("starttime", 1000 * start_.microseconds);
        waveform.set_number("sampling_rate", sampling_rate_);
        waveform.set_text("event_id", event_);
      }
    }
  }

  void commit() override { file_.commit(); }

 private:
  /// FDSN StationXML 1.0. Its dip counts downward, so a vertical that points up has -90.
  [[nodiscard]] std::string station_xml(const StationRecord& record) const {
    const Station& station = *record.station;
    const std::string position =
        fmt::format("<Latitude>{}</Latitude><Longitude>{}</Longitude><Elevation>{}</Elevation>", station.latitude,
                    std::remainder(station.longitude, 360), station.elevation);
    std::string channels;
    for (const Trace& trace : record.displacement()) {
      channels += fmt::format(R"(<Channel code="{}" locationCode="{}" startDate="{}">
{}<Depth>{}</Depth>
<Azimuth>{}</Azimuth><Dip>{}</Dip><Type>SYNTHESIZED</Type><SampleRate>{}</SampleRate>
</Channel>
)",
                              trace.channel, synthetic_location, start_.iso(), position, station.burial, trace.azimuth,
                              trace.inclination - 90, sampling_rate_);
    }
    return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<FDSNStationXML xmlns="http://www.fdsn.org/xml/station/1" schemaVersion="1.0">
<Source>Lehmann</Source><Module>Lehmann {}</Module><Created>{}</Created>
<Network code="{}">
<Station code="{}">
{}
<Site><Name>{}</Name></Site><CreationDate>{}</CreationDate>
{}</Station>
</Network>
</FDSNStationXML>
)",
                       LEHMANN_VERSION, created_, asdf_code(station.network), asdf_code(station.name), position,
                       xml_escaped(station.name), start_.iso(), channels);
  }

  hdf5::NewFile file_;
  hdf5::Group waveforms_;
  Instant start_;
  double sampling_rate_;
  std::string span_, event_, created_;
};

}  // namespace

std::unique_ptr<JointFile> asdf_file(const RunDirectory& run) { return std::make_unique<AsdfFile>(run); }

}  // namespace lehmann
