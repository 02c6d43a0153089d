/// An event as a QuakeML 1.2 document (Schorlemmer et al. 2011).
#pragma once

#include <string>

#include "formats/event.hpp"

namespace lehmann {

/// The event's resource identifier, made from its name.
std::string quakeml_identifier(const Event& event);

/// The preferred origin, #cmtorigin, is the centroid; #reforigin is the hypocentre. Several sources are given as
/// their sum. A force has neither mechanism nor magnitude.
std::string quakeml(const Event& event);

}  // namespace lehmann
