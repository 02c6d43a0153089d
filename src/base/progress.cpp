#include "base/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <utility>

namespace lehmann {

std::string duration_text(double seconds) {
  const long whole = std::lround(seconds), minutes = std::lround(seconds / 60);
  if (whole < 10) return fmt::format("{:.2f} s", seconds);
  if (whole < 120) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", minutes / 60, minutes % 60);
}

// mpirun gives its ranks a terminal for their output even when its own is a file, but never for their errors.
Screen Screen::standard_output() {
  return {isatty(STDOUT_FILENO) != 0 && isatty(STDERR_FILENO) != 0, [](const std::string& text) {
            std::fputs(text.c_str(), stdout);
            std::fflush(stdout);
          }};
}

Progress::Progress(std::string label, std::int64_t total, Screen screen)
    : label_(std::move(label)), total_(total), screen_(std::move(screen)) {}

Progress::~Progress() { screen_.write(screen_.is_terminal ? "\r\033[K" : ""); }

void Progress::update(std::int64_t done) {
  constexpr double redraw_seconds = 0.1;
  constexpr int bar_width = 30;
  if (first_done_ < 0) first_done_ = done, shown_tenths_ = 10 * done / std::max<std::int64_t>(total_, 1), watch_ = {};
  if (done <= first_done_ || done >= total_) return;
  const double seconds = watch_.seconds();
  const std::int64_t tenths = 10 * done / total_;
  if (screen_.is_terminal ? seconds < shown_seconds_ + redraw_seconds : tenths == shown_tenths_) return;
  shown_seconds_ = seconds;
  shown_tenths_ = tenths;

  const std::string state = fmt::format(
      "{:2}%, {} left", 100 * done / total_,
      duration_text(seconds * static_cast<double>(total_ - done) / static_cast<double>(done - first_done_)));
  if (screen_.is_terminal) {
    screen_.write(
        fmt::format("\r{} [{:<{}}] {}\033[K", label_, std::string(bar_width * done / total_, '='), bar_width, state));
  } else {
    screen_.write(fmt::format("{} {}\n", label_, state));
  }
}

}  // namespace lehmann
