/// In CMTSOLUTION and FORCESOLUTION a source is a title line and a fixed sequence of `label: value` lines.
#include "formats/source_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <memory>
#include <span>
#include <utility>

namespace lehmann {
namespace {

constexpr std::size_t most_sources = 1'000'000;

constexpr Field moment_field(std::string_view name) { return {name, "dyne cm", -1e40, 1e40}; }

constexpr std::array moment_fields = {Field{"event name"}, shift_field,         duration_field,
                                      latitude_field,      longitude_field,     depth_field,
                                      moment_field("Mrr"), moment_field("Mtt"), moment_field("Mpp"),
                                      moment_field("Mrt"), moment_field("Mrp"), moment_field("Mtp")};

constexpr std::array force_fields = {shift_field,
                                     duration_field,
                                     latitude_field,
                                     longitude_field,
                                     depth_field,
                                     Field{"source time function", "", 0, 4},
                                     Field{"factor force source", "N", -1e30, 1e30},
                                     Field{"component dir vect source E", "", -1e30, 1e30},
                                     Field{"component dir vect source N", "", -1e30, 1e30},
                                     Field{"component dir vect source Z_UP", "", -1e30, 1e30}};

/// The lines of one source, read in their order.
class SourceBlock {
 public:
  SourceBlock(std::span<const Line> lines, std::span<const Field> fields, const std::string& file, std::size_t number,
              Diagnostics& diagnostics)
      : lines_(lines),
        fields_(fields),
        place_{file},
        owner_(fmt::format("source {}", number)),
        diagnostics_(diagnostics) {}

  /// Whether every line is there and in its place; if not, the first fault is reported. Labels vary between tools and
  /// the position decides, but a label that belongs to another line shows that a value would be misread.
  [[nodiscard]] bool is_complete() const {
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      if (i + 1 == lines_.size())
        return refuse_layout(lines_[i], fmt::format("the file ends before the {}", fields_[i].name));
      const Line& line = lines_[i + 1];
      const std::size_t colon = line.text.find(':');
      const std::string label = lower_case(trimmed(line.text.substr(0, colon)));
      const auto has_label = [&](const Field& field) { return lower_case(field.name) == label; };
      const bool is_misplaced = !has_label(fields_[i]) && std::ranges::any_of(fields_, has_label);
      if (colon == std::string_view::npos || is_misplaced) {
        return refuse_layout(line, fmt::format("{} stands in place of the {}", in_quotes(line.text), fields_[i].name));
      }
    }
    return true;
  }

  [[nodiscard]] const Line& title() const { return lines_[0]; }
  [[nodiscard]] const std::string& owner() const { return owner_; }
  /// Of the line read last.
  [[nodiscard]] const Place& place() const { return place_; }

  std::string_view next_text() {
    const Line& line = lines_[++read_];
    place_.line = line.number;
    return trimmed(line.text.substr(line.text.find(':') + 1));
  }

  double next_number() {
    const std::string_view text = next_text();
    return fields_[read_ - 1].read(text, place_, owner_, diagnostics_);
  }

  /// The five lines that both kinds of source have.
  PointSource next_time_and_place() {
    PointSource source{next_number(), next_number(), {next_number(), next_number(), next_number()}};
    source.depth_line = place_.line;
    return source;
  }

 private:
  [[nodiscard]] bool refuse_layout(const Line& line, const std::string& fault) const {
    std::string layout = "a title line, then \"label: value\" for";
    for (const Field& field : fields_) layout += fmt::format("{} {}", &field == fields_.data() ? "" : ",", field.name);
    diagnostics_.error({place_.file, line.number}, fmt::format("{} of {}", fault, owner_), layout);
    return false;
  }

  std::span<const Line> lines_;
  std::span<const Field> fields_;
  Place place_;
  std::string owner_;
  Diagnostics& diagnostics_;
  std::size_t read_ = 0;
};

/// Stops at the first fault of layout, after which every line would be out of place.
std::vector<PointSource> read_blocks(std::span<const Line> lines, std::span<const Field> fields,
                                     const std::string& file, Diagnostics& diagnostics,
                                     const std::function<PointSource(SourceBlock&)>& read) {
  const std::size_t length = fields.size() + 1, count = (lines.size() + length - 1) / length;
  if (count == 0 || count > most_sources) {
    diagnostics.error({file}, fmt::format("has {} sources", count), fmt::format("1 to {}", most_sources));
    return {};
  }
  std::vector<PointSource> sources;
  for (std::size_t i = 0; i < count; ++i) {
    SourceBlock block(lines.subspan(i * length), fields, file, i + 1, diagnostics);
    if (!block.is_complete()) break;
    sources.push_back(read(block));
  }
  return sources;
}

Event moment_event(std::span<const Line> lines, const std::string& file, Diagnostics& diagnostics) {
  Event event;
  bool is_first = true;
  event.sources = read_blocks(lines, moment_fields, file, diagnostics, [&](SourceBlock& block) {
    const std::string_view name = block.next_text();
    PointSource source = block.next_time_and_place();
    for (double& component : source.moment) component = block.next_number();
    if (!std::exchange(is_first, false)) return source;

    event.name = name;
    event.hypocentre = parse_hypocentre(block.title().text, source.location);
    if (!event.hypocentre) {
      diagnostics.warning({file, block.title().number},
                          fmt::format("{} does not give a year from 1700 to 2250, month, day, hour, minute and second; "
                                      "the seismograms are dated from the start of 2000",
                                      in_quotes(block.title().text)));
    }
    return source;
  });
  return event;
}

}  // namespace

std::optional<Hypocentre> parse_hypocentre(std::string_view line, const Focus& centroid) {
  line.remove_prefix(std::min(line.size(), line.find_first_of("0123456789")));
  std::array<double, 11> numbers{};
  std::size_t count = 0;
  for (; count < numbers.size(); ++count) {
    double number = 0;
    const auto [end, failure] = std::from_chars(line.data(), line.data() + line.size(), number);
    if (failure != std::errc() || !std::isfinite(number)) break;
    numbers[count] = number;
    line = trimmed(line.substr(end - line.data()));
  }
  const auto [year, month, day, hour, minute, second, latitude, longitude, depth, body, surface] = numbers;
  const auto within = [](double value, double lowest, double highest) { return lowest <= value && value <= highest; };
  if (count < 6 || !within(year, first_event_year, last_event_year) || !within(month, 1, 12) || !within(day, 1, 31) ||
      !within(hour, 0, 24) || !within(minute, 0, 60) || !within(second, 0, 61)) {
    return std::nullopt;
  }
  const auto midnight = Instant::midnight(static_cast<int>(year), static_cast<int>(month), static_cast<int>(day));
  if (!midnight) return std::nullopt;
  const bool is_located = count >= 9 && within(latitude, -90, 90) && within(longitude, -360, 360);
  return Hypocentre{midnight->after(3600 * hour + 60 * minute + second),
                    is_located ? Focus{latitude, longitude, depth} : centroid, body, surface, std::string(line)};
}

Event parse_moment_sources(std::string_view text, const std::string& file, Diagnostics& diagnostics) {
  return moment_event(content_lines(text), file, diagnostics);
}

std::vector<ListedEvent> list_cmtsolution_events(std::string_view text, const std::string& file) {
  const auto lines = std::make_shared<const std::vector<Line>>(content_lines(text));
  const std::span<const Line> all = *lines;
  constexpr std::size_t length = moment_fields.size() + 1;
  std::vector<ListedEvent> events;
  Diagnostics layout;
  std::size_t first = 0;
  for (std::size_t at = 0; at < lines->size(); at += length) {
    SourceBlock block(all.subspan(at), moment_fields, file, at / length + 1, layout);
    if (!block.is_complete()) layout.throw_errors();
    const std::string_view name = block.next_text();
    if (events.empty() || events.back().name != name) {
      events.push_back({std::string(name), block.title().number});
      first = at;
    }
    events.back().read = [=](Diagnostics& diagnostics) {
      return moment_event(std::span(*lines).subspan(first, at + length - first), file, diagnostics);
    };
  }
  return events;
}

Event parse_force_sources(std::string_view text, const std::string& file, Diagnostics& diagnostics) {
  Event event{.is_force = true};
  event.sources = read_blocks(content_lines(text), force_fields, file, diagnostics, [&](SourceBlock& block) {
    if (event.name.empty()) event.name = fmt::format("{}", fmt::join(split_words(block.title().text), "_"));
    PointSource source = block.next_time_and_place();

    const double waveform = block.next_number();
    source.waveform = static_cast<Waveform>(static_cast<int>(waveform));
    if (waveform != std::floor(waveform)) {
      diagnostics.error(block.place(),
                        fmt::format("source time function = {} for {} is not a whole number", waveform, block.owner()),
                        "0 Gaussian, 1 Ricker wavelet, 2 step, 3 sine, 4 narrow Gaussian");
    }
    if ((source.waveform == Waveform::ricker || source.waveform == Waveform::sine) && source.half_duration < 1e-6) {
      diagnostics.error(
          block.place(),
          fmt::format("source time function = {} for {} takes a {} from the half duration, which is {}", waveform,
                      block.owner(), source.waveform == Waveform::sine ? "period" : "frequency", source.half_duration),
          "1e-6 or more");
    }

    const double size = block.next_number(), east = block.next_number(), north = block.next_number();
    const Vec3 direction{-north, east, block.next_number()};
    if (norm(direction) == 0) {
      diagnostics.error(block.place(), fmt::format("the direction of {} is zero", block.owner()),
                        "a vector of any other length");
    } else {
      source.force = size * normalized(direction);
    }
    return source;
  });
  return event;
}

}  // namespace lehmann
