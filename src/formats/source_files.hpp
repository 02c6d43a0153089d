/// The formats of events. event_choice.hpp tells them apart.
#pragma once

#include <functional>
#include <vector>

#include "formats/event.hpp"
#include "formats/fields.hpp"

namespace lehmann {

/// An event of a file that may have many. A fault in one is no obstacle to using another.
struct ListedEvent {
  std::string name;
  int line = 0;
  std::function<Event(Diagnostics&)> read;  ///< It may refer to the file's text. It may throw InputError.
};

/// Each run of sources with the same event name is one event.
std::vector<ListedEvent> list_cmtsolution_events(std::string_view text, const std::string& file);
/// The five-line format of the Global CMT Project's catalogue.
std::vector<ListedEvent> list_ndk_events(std::string_view text, const std::string& file);
bool is_ndk(std::string_view text);
/// QuakeML 1.2 (Schorlemmer et al. 2011). Throws InputError if the text is something else.
std::vector<ListedEvent> list_quakeml_events(std::string_view text, const std::string& file);

// What they share.

inline constexpr Field shift_field{"time shift", "s", -1e7, 1e7}, duration_field{"half duration", "s", 0, 1e6};
inline constexpr Field depth_field{"depth", "km", 0};
inline constexpr std::array<std::string_view, 6> moment_names{"Mrr", "Mtt", "Mpp", "Mrt", "Mrp", "Mtp"};
/// Nanoseconds since 1970, as ASDF counts them, overflow outside these years.
inline constexpr int first_event_year = 1700, last_event_year = 2250;

/// "PDEW2008  1  6  5 14 23.70  37.2200  22.6900  75.0 6.1 6.2 SOUTHERN GREECE". The columns are fixed, so a number
/// may touch the tag or, with its minus sign, the number before it. Only the time is needed.
std::optional<Hypocentre> parse_hypocentre(std::string_view line, const Focus& centroid);

}  // namespace lehmann
