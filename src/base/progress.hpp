/// Shows how far a long job has come: as a bar on a terminal, and as a few plain lines in a batch log.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "base/stopwatch.hpp"

namespace lehmann {

/// 0.42 s, 17 s, 3 min 20 s or 2 h 05 min.
std::string duration_text(double seconds);

/// Where progress is shown.
struct Screen {
  bool is_terminal = false;  ///< Whether a line can be drawn over.
  std::function<void(const std::string&)> write;

  static Screen standard_output();
};

/// Only one rank should have one.
class Progress {
 public:
  Progress(std::string label, std::int64_t total, Screen screen = Screen::standard_output());
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  /// Clears the bar, so that what follows has the line to itself.
  ~Progress();

  /// Cheap enough to call at every step.
  void update(std::int64_t done);

 private:
  std::string label_;
  std::int64_t total_;
  Screen screen_;
  Stopwatch watch_;
  double shown_seconds_ = 0;
  std::int64_t shown_tenths_ = 0;
  std::int64_t first_done_ = -1;  ///< When `watch_` started. A job that is resumed does not start from 0.
};

}  // namespace lehmann
