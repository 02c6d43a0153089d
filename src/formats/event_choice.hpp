/// The event of a run, from a file in any of the formats: CMTSOLUTION, FORCESOLUTION, NDK or QuakeML.
#pragma once

#include "formats/parameters.hpp"
#include "formats/source_files.hpp"

namespace lehmann {

/// The events of a text in any format of moment tensors, which its content tells. Throws InputError.
std::vector<ListedEvent> list_events(std::string_view text, const std::string& file);

/// The event that EVENT_NAME or EVENT_NUMBER chooses. Without them, NDK and QuakeML have to have just one, and all of a
/// CMTSOLUTION is one. A fault either throws InputError or gives an error and an event without sources.
Event parse_event(const Parameters& parameters, std::string_view text, const std::string& file,
                  Diagnostics& diagnostics);

}  // namespace lehmann
