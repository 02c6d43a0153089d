#include "formats/stations.hpp"

#include <fmt/format.h>

#include <cmath>
#include <unordered_map>

#include "formats/fields.hpp"

namespace lehmann {
namespace {

constexpr std::size_t station_columns = 6, longest_station_name = 32, longest_network_name = 8;
constexpr std::size_t most_stations = 2'000'000;
constexpr Field elevation_field{"elevation", "m", -1e7, 1e7}, burial_field{"burial", "m", -1e7, 1e7};

void check_name(std::string_view kind, std::string_view name, std::size_t longest, const Place& place,
                Diagnostics& diagnostics) {
  if (!name.empty() && name.size() <= longest) return;
  diagnostics.error(place, fmt::format("the {} name {} has {} characters", kind, in_quotes(name), name.size()),
                    fmt::format("1 to {}", longest));
}

void rename_repeats(std::vector<Station>& stations, const std::string& file, Diagnostics& diagnostics) {
  std::unordered_map<std::string, int> last_suffix;  // by code; 0 until the code's first station is met
  for (const Station& station : stations) last_suffix[station.code()] = 0;
  int renamed = 0;
  for (Station& station : stations) {
    const std::string code = station.code(), name = station.name;
    int& suffix = last_suffix.at(code);
    if (++suffix == 1) continue;
    while (last_suffix.contains(fmt::format("{}_{:02}", code, suffix))) ++suffix;
    station.name = fmt::format("{}_{:02}", name, suffix);
    if (++renamed <= 5) {
      diagnostics.warning({file, station.line},
                          fmt::format("{} is listed again, and renamed {}", code, station.code()));
    }
  }
  if (renamed > 5) diagnostics.warning({file}, fmt::format("{} repeated stations were renamed in all", renamed));
}

}  // namespace

std::string Station::code() const { return percent_encoded(network, "_-+") + "." + percent_encoded(name, "_-+."); }

Station parse_station(const std::vector<std::string_view>& columns, const Place& place, Diagnostics& diagnostics) {
  check_name("station", columns[0], longest_station_name, place, diagnostics);
  check_name("network", columns[1], longest_network_name, place, diagnostics);
  Station station{.name = std::string(columns[0].substr(0, longest_station_name)),
                  .network = std::string(columns[1].substr(0, longest_network_name)),
                  .line = place.line};
  const std::string owner = "station " + station.code();
  const bool looks_swapped =
      std::abs(parse_number(columns[2]).value_or(0)) > 90 && std::abs(parse_number(columns[3]).value_or(180)) <= 90;
  const std::string hint =
      looks_swapped ? fmt::format("the longitude is {}: are the two columns swapped?", columns[3]) : "";
  station.latitude = latitude_field.read(columns[2], place, owner, diagnostics, hint);
  station.longitude = longitude_field.read(columns[3], place, owner, diagnostics);
  station.elevation = elevation_field.read(columns[4], place, owner, diagnostics);
  station.burial = burial_field.read(columns[5], place, owner, diagnostics);
  return station;
}

std::vector<Station> parse_stations(std::string_view text, const std::string& file, Diagnostics& diagnostics) {
  const std::vector<Line> lines = content_lines(text);
  if (lines.size() > most_stations) {
    diagnostics.error({file}, fmt::format("has {} stations", lines.size()), fmt::format("at most {}", most_stations));
    return {};
  }
  std::vector<Station> stations;
  int long_lines = 0;
  for (const Line& line : lines) {
    const Place place{file, line.number};
    const std::vector<std::string_view> columns = split_columns(line.text, station_columns);
    if (columns.size() >= station_columns) {
      stations.push_back(parse_station(columns, place, diagnostics));
      // A remark may follow, but one more number suggests that the columns are not the ones that we take them for.
      if (columns.size() > station_columns && parse_number(columns[station_columns]) && ++long_lines == 1) {
        diagnostics.warning(place, fmt::format("{} has a seventh column, which is ignored: the latitude is taken as {}",
                                               in_quotes(line.text), stations.back().latitude));
      }
    } else if (&line == &lines.front() && parse_number(line.text) == static_cast<double>(lines.size() - 1)) {
      continue;  // old files start with the number of stations
    } else {
      diagnostics.error(place,
                        fmt::format("{} has {} of {} columns", in_quotes(line.text), columns.size(), station_columns),
                        "station, network, latitude, longitude, elevation (m) and burial (m), or a comment after #");
    }
  }
  rename_repeats(stations, file, diagnostics);
  return stations;
}

std::string station_line(const Station& station) {
  return fmt::format("{:<10} {:<4} {:>10} {:>11} {:>8} {:>7}\n", station.name, station.network, station.latitude,
                     station.longitude, station.elevation, station.burial);
}

}  // namespace lehmann
