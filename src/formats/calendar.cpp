#include "formats/calendar.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

namespace lehmann {

std::optional<Instant> Instant::midnight(int year, int month, int day) {
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok()) return std::nullopt;
  return Instant{std::chrono::microseconds(std::chrono::sys_days(date).time_since_epoch()).count()};
}

Instant Instant::after(double seconds) const { return {microseconds + std::llround(seconds * 1e6)}; }

Date Instant::date() const {
  const std::chrono::sys_time<std::chrono::microseconds> time{std::chrono::microseconds(microseconds)};
  const std::chrono::sys_days day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day calendar(day);
  const std::chrono::hh_mm_ss clock(time - day);
  return {.year = static_cast<int>(calendar.year()),
          .month = static_cast<int>(static_cast<unsigned>(calendar.month())),
          .day = static_cast<int>(static_cast<unsigned>(calendar.day())),
          .hour = static_cast<int>(clock.hours().count()),
          .minute = static_cast<int>(clock.minutes().count()),
          .second = static_cast<int>(clock.seconds().count()),
          .microsecond = static_cast<int>(clock.subseconds().count()),
          .day_of_year = 1 + static_cast<int>((day - std::chrono::sys_days(calendar.year() / 1 / 1)).count())};
}

std::string Instant::iso_seconds() const {
  const Date d = date();
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}", d.year, d.month, d.day, d.hour, d.minute, d.second);
}

std::string Instant::iso() const { return fmt::format("{}.{:06}Z", iso_seconds(), date().microsecond); }

}  // namespace lehmann
