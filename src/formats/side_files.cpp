#include "formats/side_files.hpp"

#include <fmt/format.h>

#include <iterator>

#include "formats/geography.hpp"
#include "formats/layout.hpp"
#include "formats/slices.hpp"
#include "formats/source_plots.hpp"
#include "formats/time_grid.hpp"
#include "io/output_file.hpp"

namespace lehmann {
namespace {

std::string station_list(const RunDirectory& run, const std::vector<int>& kept) {
  const Focus centroid = run.event.centroid().location;
  std::string text = fmt::format("\n total number of stations (found): {}\n\n", kept.size());
  for (const int index : kept) {
    const Station& station = run.stations[index];
    fmt::format_to(std::back_inserter(text),
                   " {} epicentral distance {:.5f} deg, latitude {} given, {:.5f} geocentric\n", station.code(),
                   bearing(centroid, station, run.model.is_earth).distance, station.latitude,
                   latitude_of(run.receivers[index].site.direction) / degree);
  }
  return text;
}

/// A line for each channel, in the columns that normal-mode programs read.
std::string record_headers(const RunDirectory& run, const std::vector<int>& kept) {
  struct Component {
    char letter;
    double azimuth, dip;
  };
  const TimeGrid& grid = run.output_grid;
  const Date date = run.event.time_zero().date();
  std::string text;
  for (const int index : kept) {
    const Station& station = run.stations[index];
    for (const Component& component : {Component{'N', 0, 0}, Component{'E', 90, 0}, Component{'Z', 0, -90}}) {
      fmt::format_to(std::back_inserter(text),
                     "{:>8} {}X{}      {:8.4f} {:9.4f} {:6.1f} {:6.1f} {:6.1f} {:6.1f} {:12.4f} {:7} {:4} {:3} {:2} "
                     "{:2} {:6.3f}\n",
                     station.name, band_letter(grid.interval), component.letter, station.latitude, station.longitude,
                     station.elevation, station.burial, component.azimuth, component.dip, grid.interval, grid.samples,
                     date.year, date.day_of_year, date.hour, date.minute, date.second + 1e-6 * date.microsecond);
    }
  }
  return text;
}

/// In VTK's legacy format, in units of the planet's radius.
std::string vtk_points(const EarthModel& earth, std::string_view title, const std::vector<Site>& sites) {
  const double radius = earth.reference().radius();
  std::string text =
      fmt::format("# vtk DataFile Version 2.0\n{}\nASCII\nDATASET POLYDATA\nPOINTS {} float\n", title, sites.size());
  for (const Site& site : sites) {
    const Vec3 point = (earth.deformed_radius(site.direction, radius, 0) - site.depth) / radius * site.direction;
    fmt::format_to(std::back_inserter(text), "{:.8f} {:.8f} {:.8f}\n", point.x, point.y, point.z);
  }
  // ParaView draws only cells.
  fmt::format_to(std::back_inserter(text), "VERTICES {} {}\n", sites.size(), 2 * sites.size());
  for (std::size_t i = 0; i < sites.size(); ++i) fmt::format_to(std::back_inserter(text), "1 {}\n", i);
  return text;
}

void write_sites(const RunDirectory& run, const std::vector<int>& kept) {
  std::vector<Site> sources, receivers;
  for (const Source& source : run.sources) sources.push_back(source.site);
  for (const int index : kept) receivers.push_back(run.receivers[index].site);
  write_file(run.output_folder() / "source.vtk", vtk_points(run.model.earth, "Sources", sources));
  write_file(run.output_folder() / "receiver.vtk", vtk_points(run.model.earth, "Receivers", receivers));
  sources.append_range(receivers);
  write_file(run.output_folder() / "sr.vtk", vtk_points(run.model.earth, "Sources, then receivers", sources));
}

}  // namespace

void write_side_files(const RunDirectory& run, const std::vector<int>& kept_stations) {
  const std::filesystem::path folder = run.output_folder();
  create_directories(folder);
  write_file(folder / "output_list_stations.txt", station_list(run, kept_stations));
  write_file(folder / "RECORDHEADERS", record_headers(run, kept_stations));
  write_sites(run, kept_stations);
  write_file(folder / "layout.geojson", layout_geojson(run));
  if (run.mesh.chunks != 6) {
    std::string text;
    for (const int index : kept_stations) text += station_line(run.stations[index]);
    write_file(folder / "STATIONS_FILTERED", text);
  }
  if (run.parameters.flag("PRINT_SOURCE_TIME_FUNCTION")) write_source_plots(run);
}

void write_addressing(const RunDirectory& run) {
  const int along_xi = run.parameters.integer("NPROC_XI"), along_eta = run.parameters.integer("NPROC_ETA");
  std::string text;
  for (int slice = 0, slices = slice_count(run.parameters); slice < slices; ++slice) {
    text += fmt::format(" {} {} {} {}\n", slice, slice / (along_xi * along_eta) + 1, slice % along_xi,
                        slice / along_xi % along_eta);
  }
  create_directories(run.output_folder());
  write_file(run.output_folder() / "addressing.txt", text);
}

}  // namespace lehmann
