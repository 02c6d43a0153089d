/// DATA/STATIONS: station, network, latitude, longitude, elevation and burial on each line.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"

namespace lehmann {

/// In the file's units.
struct Station {
  std::string name, network;
  double latitude = 0, longitude = 0;  ///< [degrees]
  double elevation = 0;                ///< [m]; it only goes into headers.
  double burial = 0;                   ///< [m] below the solid surface.
  int line = 0;

  /// NET.STA, safe as part of a file's name, and unique among the stations of one file.
  [[nodiscard]] std::string code() const;
};

/// The first six columns of a line.
Station parse_station(const std::vector<std::string_view>& columns, const Place& place, Diagnostics& diagnostics);

/// Reads the text of a station file, which messages call `file`. A station that is listed again is renamed STA_02.
std::vector<Station> parse_stations(std::string_view text, const std::string& file, Diagnostics& diagnostics);

/// A station as a line of such a file.
std::string station_line(const Station& station);

}  // namespace lehmann
