/// The small files that describe a run's sources and stations. Only the root rank writes them.
#pragma once

#include <vector>

#include "formats/run_directory.hpp"

namespace lehmann {

/// output_list_stations.txt, RECORDHEADERS, layout.geojson, sr.vtk, source.vtk and receiver.vtk; STATIONS_FILTERED for
/// a region; the source's function and spectrum if PRINT_SOURCE_TIME_FUNCTION asks. `kept_stations` are indices into
/// `run.stations`.
void write_side_files(const RunDirectory& run, const std::vector<int>& kept_stations);

/// addressing.txt: each slice's number, chunk, i_xi and i_eta.
void write_addressing(const RunDirectory& run);

}  // namespace lehmann
