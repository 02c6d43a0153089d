/// Where a run's sources, stations and chunks lie, as GeoJSON (RFC 7946). docs/plots.md has the properties.
#pragma once

#include <string>

#include "formats/run_directory.hpp"

namespace lehmann {

/// Latitudes are those of the input files. Names are percent-encoded.
std::string layout_geojson(const RunDirectory& run);

}  // namespace lehmann
