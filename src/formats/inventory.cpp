/// FDSN StationXML 1.x, and the text format of the fdsnws-station specification 1.1.
#include "formats/inventory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <tuple>

#include "formats/fields.hpp"
#include "formats/timestamp.hpp"
#include "io/xml_reader.hpp"

namespace lehmann {
namespace {

constexpr std::int64_t no_end = std::numeric_limits<std::int64_t>::max() / 4;

/// [microseconds since 1970]
struct Lifetime {
  std::int64_t start = -no_end, end = no_end;

  /// How far a time is outside it.
  [[nodiscard]] std::int64_t gap(std::int64_t time) const {
    return std::max({start - time, time + 1 - end, std::int64_t{0}});
  }
};

/// A station or one of its channels, for a while. Only the numbers of those that are chosen get read.
struct Epoch {
  std::vector<std::string_view> columns;  ///< Those of a line of STATIONS.
  std::string_view location, channel;
  Lifetime life;
  int line = 0;

  /// Seismometers have H as the second letter of their code.
  [[nodiscard]] auto rank(std::int64_t time) const {
    const bool is_seismometer = channel.size() > 1 && (channel[1] == 'H' || channel[1] == 'h');
    return std::tuple(life.gap(time), !is_seismometer, location == "--" ? "" : location);
  }
};

/// A time that is not given leaves `outer` as it is.
Lifetime read_lifetime(std::string_view start, std::string_view end, Lifetime outer, const Place& place,
                       Diagnostics& diagnostics) {
  const auto read = [&](std::string_view text, std::string_view name, std::int64_t otherwise) {
    if (text.empty()) return otherwise;
    return read_timestamp(text, name, place, diagnostics).value_or(Instant{otherwise}).microseconds;
  };
  return {read(start, "the start", outer.start), read(end, "the end", outer.end)};
}

std::string_view or_else(std::string_view text, std::string_view otherwise) { return text.empty() ? otherwise : text; }

/// The epochs refer to `root`. A channel takes from its station what it lacks.
std::vector<Epoch> stationxml_epochs(const XmlElement& root, const std::string& file, Diagnostics& diagnostics) {
  if (root.name != "FDSNStationXML") {
    throw InputError({file, root.line}, fmt::format("is XML that starts with {}", in_quotes(root.name)),
                     "FDSN StationXML, FDSN station text, or the six columns of STATIONS");
  }
  const auto within = [&](const Epoch& outer, const XmlElement& element) {
    Epoch epoch = outer;
    constexpr std::array names{"Latitude", "Longitude", "Elevation", "Depth"};
    for (std::size_t i = 0; i < names.size(); ++i) {
      epoch.columns[2 + i] = or_else(element.text_of(names[i]), outer.columns[2 + i]);
    }
    epoch.line = element.line;
    epoch.life = read_lifetime(trimmed(element.attribute("startDate")), trimmed(element.attribute("endDate")),
                               outer.life, {file, element.line}, diagnostics);
    return epoch;
  };
  std::vector<Epoch> epochs;
  for (const XmlElement* network : root.all("Network")) {
    for (const XmlElement* station : network->all("Station")) {
      const Epoch site = within(
          {{trimmed(station->attribute("code")), trimmed(network->attribute("code")), "", "", "0", "0"}}, *station);
      if (station->find("Channel") == nullptr) epochs.push_back(site);
      for (const XmlElement* channel : station->all("Channel")) {
        epochs.push_back(within(site, *channel));
        epochs.back().location = trimmed(channel->attribute("locationCode"));
        epochs.back().channel = channel->attribute("code");
      }
    }
  }
  return epochs;
}

std::vector<std::string_view> between_bars(std::string_view line) {
  std::vector<std::string_view> columns;
  for (std::size_t begin = 0, end = 0; end != std::string_view::npos; begin = end + 1) {
    end = line.find('|', begin);
    columns.push_back(unquoted(trimmed(line.substr(begin, end - begin))));
  }
  return columns;
}

bool is_fdsn_text(std::string_view text) {
  const std::vector<Line> lines = content_lines(text.substr(0, 1 << 16));
  if (lines.empty()) return false;
  const std::vector<std::string_view> columns = between_bars(lines.front().text);
  return columns.size() >= 5 && split_words(columns.front()).size() <= 1;
}

/// A line is, for a station and for a channel,
///
///     network|station|latitude|longitude|elevation|site|start|end
///     network|station|location|channel|latitude|longitude|elevation|depth|seven more|start|end
std::vector<Epoch> fdsn_text_epochs(std::string_view text, const std::string& file, Diagnostics& diagnostics) {
  constexpr std::size_t of_station = 8, of_channel = 17;
  std::vector<Epoch> epochs;
  for (const Line& line : content_lines(text)) {
    const std::vector<std::string_view> c = between_bars(line.text);
    if (lower_case(c.front()) == "network") continue;  // a heading that has lost its #
    if (c.size() != of_station && c.size() != of_channel) {
      diagnostics.error({file, line.number}, fmt::format("{} has {} columns", in_quotes(line.text), c.size()),
                        "the 8 of an FDSN service's level=station, or the 17 of level=channel, separated by |");
      continue;
    }
    epochs.push_back(c.size() == of_station
                         ? Epoch{{c[1], c[0], c[2], c[3], or_else(c[4], "0"), "0"}}
                         : Epoch{{c[1], c[0], c[4], c[5], or_else(c[6], "0"), or_else(c[7], "0")}, c[2], c[3]});
    epochs.back().line = line.number;
    epochs.back().life = read_lifetime(c[c.size() - 2], c.back(), {}, {file, line.number}, diagnostics);
  }
  return epochs;
}

/// For each station in the file's order, its epoch that is nearest to the time.
std::vector<const Epoch*> nearest_epochs(const std::vector<Epoch>& epochs, std::int64_t time) {
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> places;
  std::vector<const Epoch*> nearest;
  for (const Epoch& epoch : epochs) {
    const auto [entry, is_new] = places.try_emplace({epoch.columns[0], epoch.columns[1]}, nearest.size());
    if (is_new) nearest.push_back(&epoch);
    if (epoch.rank(time) < nearest[entry->second]->rank(time)) nearest[entry->second] = &epoch;
  }
  return nearest;
}

std::vector<Station> stations_of_epochs(const std::vector<Epoch>& epochs, const std::string& file,
                                        const Parameters& parameters, const Event& event, Diagnostics& diagnostics) {
  const bool is_dated = event.hypocentre && !event.sources.empty();
  const std::int64_t time = is_dated ? event.time_zero().microseconds : no_end - 1;
  const bool leaves_closed = is_dated && parameters.flag("ONLY_OPEN_STATIONS");
  std::vector<Station> stations;
  std::vector<const Epoch*> closed;
  for (const Epoch* epoch : nearest_epochs(epochs, time)) {
    if (leaves_closed && epoch->life.gap(time) > 0) {
      closed.push_back(epoch);
    } else {
      stations.push_back(parse_station(epoch->columns, {file, epoch->line}, diagnostics));
    }
  }
  if (closed.empty()) return stations;
  const std::string when = event.time_zero().iso_seconds();
  if (stations.empty()) {
    throw InputError({file}, fmt::format("has no station that was open at {}", when),
                     "stations of the event's time, or ONLY_OPEN_STATIONS = .false.");
  }
  const Station first{std::string(closed.front()->columns[0]), std::string(closed.front()->columns[1])};
  diagnostics.warning({file, closed.front()->line},
                      fmt::format("{} of {} stations are left out, first {}, for they were not open at {}; "
                                  "ONLY_OPEN_STATIONS = .false. keeps them",
                                  closed.size(), closed.size() + stations.size(), first.code(), when));
  return stations;
}

}  // namespace

std::vector<Station> parse_inventory(const Parameters& parameters, const Event& event, std::string_view text,
                                     const std::string& file, Diagnostics& diagnostics) {
  if (starts_as_xml(text)) {
    constexpr std::string_view names[] = {"Network",   "Station",   "Channel", "Latitude",
                                          "Longitude", "Elevation", "Depth"};
    const XmlElement root = parse_xml(text, file, {"http://www.fdsn.org/xml/station/", names});
    return stations_of_epochs(stationxml_epochs(root, file, diagnostics), file, parameters, event, diagnostics);
  }
  if (is_fdsn_text(text))
    return stations_of_epochs(fdsn_text_epochs(text, file, diagnostics), file, parameters, event, diagnostics);
  if (!parameters.flag("ONLY_OPEN_STATIONS"))
    diagnostics.warning({file}, "has no dates, so ONLY_OPEN_STATIONS has no effect");
  return parse_stations(text, file, diagnostics);
}

}  // namespace lehmann
