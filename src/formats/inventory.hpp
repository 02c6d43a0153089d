/// The stations of a run, from a file in any of the formats: STATIONS, StationXML or the FDSN web services' text.
#pragma once

#include "formats/event.hpp"
#include "formats/parameters.hpp"
#include "formats/stations.hpp"

namespace lehmann {

/// The content tells the format. The FDSN's two list a station once for each epoch or channel, of which the event's
/// time chooses one, as docs/files.md describes. A fault either throws InputError or gives an error.
std::vector<Station> parse_inventory(const Parameters& parameters, const Event& event, std::string_view text,
                                     const std::string& file, Diagnostics& diagnostics);

}  // namespace lehmann
