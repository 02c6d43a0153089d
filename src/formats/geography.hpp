/// From the latitudes and longitudes of the input files, in degrees, to the planet's Cartesian frame.
#pragma once

#include "earth/earth_model.hpp"
#include "formats/event.hpp"
#include "formats/stations.hpp"

namespace lehmann {

/// The rows are south, east and up, of the sphere and not of the ellipsoid or the terrain.
Mat3 local_axes(const EarthModel& earth, double latitude, double longitude);

/// The great circle from a source to a station, in degrees.
struct Bearing {
  double distance = 0;
  double azimuth = 0, back_azimuth = 0;  ///< Clockwise from north, 0 to 360: at the source, and at the station.
};

/// On the Earth, both latitudes are first made geocentric as SAC does it, whether or not the model is elliptical: the
/// synthetics are then rotated by the same angle as the data.
Bearing bearing(const Focus& source, const Station& station, bool is_earth);

}  // namespace lehmann
