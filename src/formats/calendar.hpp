/// Absolute times, in UTC without leap seconds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace lehmann {

struct Date {
  int year = 1970, month = 1, day = 1, hour = 0, minute = 0, second = 0, microsecond = 0;
  int day_of_year = 1;
};

/// Whole microseconds hold a catalogue's decimal seconds exactly, which a floating-point number would not.
struct Instant {
  std::int64_t microseconds = 0;  ///< Since the start of 1970.

  /// The start of a day, if there is such a day.
  static std::optional<Instant> midnight(int year, int month, int day);

  [[nodiscard]] Instant after(double seconds) const;
  [[nodiscard]] Date date() const;
  /// 2008-01-06T05:14:23, cut to the second.
  [[nodiscard]] std::string iso_seconds() const;
  /// 2008-01-06T05:14:23.700000Z
  [[nodiscard]] std::string iso() const;
};

}  // namespace lehmann
