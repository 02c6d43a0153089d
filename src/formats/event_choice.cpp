#include "formats/event_choice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/spelling.hpp"
#include "io/xml_reader.hpp"

namespace lehmann {
namespace {

/// Lower case, and without the letter that NDK puts before a name that CMTSOLUTION gives as 201303011320A.
std::string comparable_name(std::string_view name) {
  const bool has_letter = name.size() > 7 && name[0] > '9' && name.find_first_not_of("0123456789", 1) >= 7;
  return lower_case(name.substr(has_letter ? 1 : 0));
}

std::string ways_to_choose(const std::vector<ListedEvent>& events) {
  constexpr std::size_t most_named = 8;
  std::string names;
  for (std::size_t i = 0; i < std::min(events.size(), most_named); ++i) {
    names += (i > 0 ? ", " : "") + in_quotes(events[i].name);
  }
  return fmt::format("EVENT_NUMBER from 1 to {}, or EVENT_NAME: {}{}", events.size(), names,
                     events.size() > most_named ? " and so on" : "");
}

const ListedEvent& named_event(const std::vector<ListedEvent>& events, const std::string& file,
                               const Parameters& parameters) {
  const std::string& wanted = parameters.text("EVENT_NAME");
  std::vector<std::string> names;
  std::vector<std::size_t> exact, alike;
  for (const ListedEvent& event : events) {
    if (event.name == wanted) exact.push_back(names.size());
    if (comparable_name(event.name) == comparable_name(wanted)) alike.push_back(names.size());
    names.push_back(event.name);
  }
  const std::vector<std::size_t>& found = exact.empty() ? alike : exact;
  if (found.size() == 1) return events[found.front()];
  const std::string fault = found.empty() ? fmt::format("is not in {}{}", file, suggestion(wanted, names))
                                          : fmt::format("is in {} more than once, first as events {} and {}", file,
                                                        found[0] + 1, found[1] + 1);
  throw InputError(parameters.place("EVENT_NAME"), fmt::format("{} {}", parameters.statement("EVENT_NAME"), fault),
                   ways_to_choose(events));
}

}  // namespace

std::vector<ListedEvent> list_events(std::string_view text, const std::string& file) {
  const auto list = starts_as_xml(text) ? list_quakeml_events
                    : is_ndk(text)      ? list_ndk_events
                                        : list_cmtsolution_events;
  std::vector<ListedEvent> events = list(text, file);
  if (events.empty()) throw InputError({file}, "has no events", "CMTSOLUTION, NDK or QuakeML with one or more");
  return events;
}

Event parse_event(const Parameters& parameters, std::string_view text, const std::string& file,
                  Diagnostics& diagnostics) {
  if (parameters.flag("USE_FORCE_POINT_SOURCE")) return parse_force_sources(text, file, diagnostics);
  const bool is_named = !parameters.text("EVENT_NAME").empty();
  const auto number = static_cast<std::size_t>(parameters.integer("EVENT_NUMBER"));
  if (!is_named && number == 0 && !starts_as_xml(text) && !is_ndk(text)) {
    return parse_moment_sources(text, file, diagnostics);
  }

  const std::vector<ListedEvent> events = list_events(text, file);
  if (is_named && number > 0) {
    throw InputError(parameters.place("EVENT_NUMBER"), "EVENT_NAME and EVENT_NUMBER each choose an event",
                     "one of them");
  }
  if (is_named) return named_event(events, file, parameters).read(diagnostics);
  if (number > events.size()) {
    throw InputError(parameters.place("EVENT_NUMBER"),
                     fmt::format("{} is beyond the end of {}", parameters.statement("EVENT_NUMBER"), file),
                     ways_to_choose(events));
  }
  if (number == 0 && events.size() > 1) {
    throw InputError({file}, fmt::format("has {} events, and none is chosen", events.size()), ways_to_choose(events));
  }
  return events[std::max<std::size_t>(number, 1) - 1].read(diagnostics);
}

}  // namespace lehmann
