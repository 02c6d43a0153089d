#include "formats/timestamp.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/text.hpp"

namespace lehmann {
namespace {

/// Whether a text starts like a pattern, in which 0 stands for any digit.
bool starts_like(std::string_view text, std::string_view pattern) {
  const auto fits = [](char wanted, char c) { return wanted == '0' ? c >= '0' && c <= '9' : c == wanted; };
  return text.size() >= pattern.size() && std::equal(pattern.begin(), pattern.end(), text.begin(), fits);
}

int digits_at(std::string_view text, std::size_t start, std::size_t count = 2) {
  return std::stoi(std::string(text.substr(start, count)));
}

/// The seconds of hh:mm, hh:mm:ss or hh:mm:ss.sss.
std::optional<double> clock_seconds(std::string_view text) {
  if (!starts_like(text, text.size() > 5 ? "00:00:00" : "00:00")) return std::nullopt;
  const int hours = digits_at(text, 0), minutes = digits_at(text, 3);
  const std::optional<double> seconds = text.size() > 5 ? parse_number(text.substr(6)) : 0.0;
  if (hours > 24 || minutes > 59 || !seconds || *seconds >= 61) return std::nullopt;
  return 3600 * hours + 60 * minutes + *seconds;
}

}  // namespace

std::optional<Instant> parse_timestamp(std::string_view text) {
  if (!starts_like(text, "0000-00-00")) return std::nullopt;
  const std::optional<Instant> day = Instant::midnight(digits_at(text, 0, 4), digits_at(text, 5), digits_at(text, 8));
  text.remove_prefix(10);
  if (text.ends_with('Z') || text.ends_with('z')) text.remove_suffix(1);
  if (!day || text.empty()) return day;
  if (text.find_first_of("Tt ") != 0) return std::nullopt;

  const std::size_t sign = text.find_first_of("+-");
  const std::optional<double> clock = clock_seconds(text.substr(0, sign).substr(1));
  const std::optional<double> zone = sign == std::string_view::npos ? 0.0 : clock_seconds(text.substr(sign + 1));
  if (!clock || !zone) return std::nullopt;
  return day->after(*clock + (*zone > 0 && text[sign] == '+' ? -*zone : *zone));
}

std::optional<Instant> read_timestamp(std::string_view text, std::string_view name, const Place& place,
                                      Diagnostics& diagnostics) {
  const std::optional<Instant> instant = parse_timestamp(text);
  if (!instant) {
    diagnostics.error(place, fmt::format("{} = {} is not a time", name, in_quotes(text)),
                      "one like 2013-03-01T13:20:49.9Z");
  }
  return instant;
}

}  // namespace lehmann
