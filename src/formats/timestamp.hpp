/// Times as catalogues and inventories write them.
#pragma once

#include <optional>
#include <string_view>

#include "base/errors.hpp"
#include "formats/calendar.hpp"

namespace lehmann {

/// ISO 8601, as in 2013-03-01T13:20:49.9Z. The time of day and the zone may be left out; the default is UTC.
std::optional<Instant> parse_timestamp(std::string_view text);

/// The same. If there is no such time, the error calls the text `name`.
std::optional<Instant> read_timestamp(std::string_view text, std::string_view name, const Place& place,
                                      Diagnostics& diagnostics);

}  // namespace lehmann
