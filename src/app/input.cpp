#include "app/input.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/parallel.hpp"
#include "mesher/locator.hpp"
#include "physics/attenuation.hpp"
#include "wave/placement.hpp"

namespace lehmann {
namespace {

/// The indices of the sources or receivers that the solver would not find.
template <class Located>
std::vector<std::size_t> outside_mesh(const Lattice& lattice, const EarthModel& earth,
                                      const std::vector<Located>& list) {
  std::vector<std::uint8_t> is_outside(list.size());
  parallel_for(list.size(), [&](std::size_t i) {
    const auto location = locate(lattice, earth, list[i].site.direction, list[i].site.depth, site_tolerance);
    is_outside[i] = !location || location->miss > site_tolerance;
  });
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (is_outside[i] != 0) indices.push_back(i);
  }
  return indices;
}

void check_sources(const RunDirectory& run, const Lattice& lattice, Diagnostics& diagnostics) {
  for (const std::size_t index : outside_mesh(lattice, run.model.earth, run.sources)) {
    const PointSource& source = run.event.sources[index];
    diagnostics.error({run.sources_name, source.depth_line},
                      fmt::format("the source at latitude {}, longitude {} and depth {} km is outside the mesh",
                                  source.location.latitude, source.location.longitude, source.location.depth),
                      "a place within the chunks that the Par_file sets, above the inner core");
  }
}

void check_stations(const RunDirectory& run, const Lattice& lattice, Diagnostics& diagnostics) {
  constexpr std::size_t most_named = 10;
  const std::vector<std::size_t> dropped = outside_mesh(lattice, run.model.earth, run.receivers);
  for (std::size_t i = 0; i < std::min(dropped.size(), most_named); ++i) {
    const Station& station = run.stations[dropped[i]];
    diagnostics.warning({run.stations_name, station.line},
                        fmt::format("station {} is outside the mesh and gets no seismograms", station.code()));
  }
  if (dropped.size() > most_named) {
    diagnostics.warning({run.stations_name},
                        fmt::format("{} more stations are outside the mesh, which leaves {}",
                                    dropped.size() - most_named, run.stations.size() - dropped.size()));
  }
}

}  // namespace

RunDirectory read_input(const Request& request) {
  RunDirectory run = read_run_directory(request.directory, request.overrides, request.given);
  const Lattice lattice(run.mesh, design_layering(run.mesh, run.model.earth));
  Diagnostics diagnostics;
  check_sources(run, lattice, diagnostics);
  check_stations(run, lattice, diagnostics);
  diagnostics.throw_errors();
  run.warnings.append_range(diagnostics.warnings());
  return run;
}

std::array<double, 2> valid_periods(const Physics& physics) {
  return {physics.shortest_period, physics.shortest_period * std::pow(10.0, AbsorptionBand::band_decades)};
}

}  // namespace lehmann
