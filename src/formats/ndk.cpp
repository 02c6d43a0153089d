/// NDK, after the Global CMT Project's description of it (allorder.ndk_explained). An event is
///
///     PDEW 2013/03/01 12:53:51.1  50.90  157.45  33.0 5.7 6.4 KURIL ISLANDS
///     C201303011253A   B:143  373  40 S:144  355  50 M:129  216 125 CMT: 1 BOXHD:  3.7
///     CENTROID:      7.5 0.1  50.70 0.00  157.75 0.01  44.4  0.2 FIX  S-20130603112852
///     25  4.020 0.025 -0.940 0.020 -3.080 0.020  0.946 0.023  1.640 0.023 -1.860 0.016
///     V10   4.437 78 300   0.136  0  30  -4.573 12 120   4.505 210 33   90  30 57   90
///
/// which are the hypocentre; the name and half duration; the centroid's time shift and place; a power of ten and the
/// moment in dyne cm; and what follows from that. Each value of the third and fourth line is followed by its error.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "formats/source_files.hpp"

namespace lehmann {
namespace {

constexpr std::size_t ndk_lines = 5;
constexpr std::string_view centroid_label = "centroid:";
constexpr const char* ndk_layout = "five lines for each event, as in the Global CMT Project's NDK files";

bool is_centroid_line(const Line& line) {
  return lower_case(line.text.substr(0, centroid_label.size())) == centroid_label;
}

/// The numbers that the rest of a line starts with. Blanks separate them, unless one fills its columns.
std::vector<std::string_view> ndk_values(std::string_view text, const std::vector<std::size_t>& widths,
                                         const Place& line) {
  std::vector<std::string_view> words = split_words(text), columns;
  const auto is_number = [](std::string_view word) { return parse_number(word).has_value(); };
  const auto after_numbers = std::ranges::find_if_not(words, is_number);
  if (after_numbers - words.begin() == std::ssize(widths)) return words;
  for (const std::size_t width : widths) {
    columns.push_back(trimmed(text.substr(0, width)));
    text.remove_prefix(std::min(width, text.size()));
  }
  if (std::ranges::all_of(columns, is_number)) return columns;
  throw InputError(line,
                   fmt::format("{} comes after {} numbers",
                               after_numbers == words.end() ? "the line's end" : in_quotes(*after_numbers),
                               after_numbers - words.begin()),
                   fmt::format("{} numbers: each value, and then its error", widths.size()));
}

std::optional<Hypocentre> ndk_hypocentre(std::string_view line, const Focus& centroid) {
  std::string plain(line);
  for (const char separator : {'/', '/', ':', ':'}) {
    const std::size_t at = plain.find(separator);
    if (at == std::string::npos) return std::nullopt;
    plain[at] = ' ';
  }
  return parse_hypocentre(plain, centroid);
}

Event read_ndk_event(std::span<const Line> lines, const std::string& file, Diagnostics& diagnostics) {
  Event event{.name = std::string(first_word(lines[1].text))};
  const std::string owner = "event " + in_quotes(event.name);
  const std::size_t errors_before = diagnostics.errors().size();
  const auto place = [&](int line) { return Place{file, lines[line].number}; };
  const auto read = [&](const Field& field, std::string_view text, int line) {
    return field.read(text, place(line), owner, diagnostics);
  };

  PointSource source{.depth_line = lines[2].number};
  source.half_duration = read(duration_field, lines[1].text.substr(lines[1].text.rfind(':') + 1), 1);
  const auto centroid = ndk_values(lines[2].text.substr(centroid_label.size()), {9, 4, 7, 5, 8, 5, 6, 5}, place(2));
  source.time_shift = read(shift_field, centroid[0], 2);
  source.location = {read(latitude_field, centroid[2], 2), read(longitude_field, centroid[4], 2),
                     read(depth_field, centroid[6], 2)};
  const auto moment = ndk_values(lines[3].text, {2, 7, 6, 7, 6, 7, 6, 7, 6, 7, 6, 7, 6}, place(3));
  const double scale = std::pow(10.0, read({"exponent", "", 0, 35}, moment[0], 3));
  for (std::size_t i = 0; i < moment_names.size(); ++i) {
    source.moment[i] = scale * read({moment_names[i], "", -1e4, 1e4}, moment[1 + 2 * i], 3);
  }

  event.hypocentre = ndk_hypocentre(lines[0].text, source.location);
  if (!event.hypocentre) {
    diagnostics.error(place(0), fmt::format("{} gives no time for {}", in_quotes(lines[0].text), owner),
                      "a catalogue's name, and then a time like 2013/03/01 12:53:51.1");
  }
  if (diagnostics.errors().size() == errors_before) event.sources = {source};
  return event;
}

}  // namespace

bool is_ndk(std::string_view text) {
  const std::vector<Line> lines = content_lines(text.substr(0, 1 << 16));
  return std::ranges::any_of(lines, is_centroid_line);
}

std::vector<ListedEvent> list_ndk_events(std::string_view text, const std::string& file) {
  const std::vector<Line> lines = content_lines(text);
  std::vector<ListedEvent> events;
  for (std::size_t first = 0; first < lines.size(); first += ndk_lines) {
    if (first + ndk_lines > lines.size()) {
      throw InputError({file, lines.back().number}, fmt::format("the file ends within event {}", events.size() + 1),
                       ndk_layout);
    }
    const std::vector<Line> own(&lines[first], &lines[first] + ndk_lines);
    if (!is_centroid_line(own[2])) {
      throw InputError(
          {file, own[2].number},
          fmt::format("{} stands in place of the CENTROID line of event {}", in_quotes(own[2].text), events.size() + 1),
          ndk_layout);
    }
    events.push_back({std::string(first_word(own[1].text)), own[0].number,
                      [own, file](Diagnostics& diagnostics) { return read_ndk_event(own, file, diagnostics); }});
  }
  return events;
}

}  // namespace lehmann
