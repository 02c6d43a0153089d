#include "formats/source_plots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <iterator>

#include "base/parallel.hpp"
#include "io/output_file.hpp"

namespace lehmann {
namespace {

/// The sum over the sources of size times time function. A function is evaluated only while it changes.
std::vector<double> summed_history(const RunDirectory& run, const std::vector<double>& sizes) {
  const TimeGrid& grid = run.peer_grid;
  const auto sample_after = [&](double time) {
    return static_cast<int>(std::clamp<double>(std::ceil((time - grid.start) / grid.interval), 0, grid.samples));
  };
  std::vector<double> history(grid.samples), settling(grid.samples + 1);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const TimeFunction& function = run.sources[i].history;
    const int settled = sample_after(function.end);
    for (int n = sample_after(function.begin); n < settled; ++n) history[n] += sizes[i] * function.value(grid.time(n));
    if (settled < grid.samples) settling[settled] += sizes[i] * function.value(function.end);
  }
  double constant = 0;
  for (int n = 0; n < grid.samples; ++n) {
    constant += settling[n];
    history[n] += constant;
  }
  return history;
}

/// The amplitude spectrum of a history's rate, which unlike that of a step is finite at zero frequency.
double rate_spectrum(const std::vector<double>& history, double interval, double frequency) {
  const std::complex<double> turn = std::polar(1.0, 2 * pi * frequency * interval);
  std::complex<double> sum = 0;
  double last = 0;
  for (const double value : history) {
    sum = sum * turn + (value - last);
    last = value;
  }
  return std::abs(sum);
}

}  // namespace

void write_source_plots(const RunDirectory& run) {
  std::vector<double> sizes;
  double total = 0;
  for (const PointSource& source : run.event.sources) {
    sizes.push_back(source.size() / (run.event.is_force ? 1 : dyne_centimetre));
    total += sizes.back();
  }
  const std::vector<double> history = summed_history(run, sizes);
  const std::string_view size_name = run.event.is_force ? "force (N)" : "scalar moment (dyne cm)";

  std::string text = fmt::format("# time (s), source time function, {}\n", size_name);
  for (int n = 0; n < run.peer_grid.samples; ++n) {
    fmt::format_to(std::back_inserter(text), "{:.10g} {:.7e} {:.7e}\n", run.peer_grid.time(n),
                   total > 0 ? history[n] / total : 0, total);
  }
  write_file(run.output_folder() / "plot_source_time_function.txt", text);

  // Up to a period of 8 s, or the mesh's shortest if that is shorter.
  std::vector<double> spectrum(1000);
  const double spacing = 1 / std::min(8.0, run.physics.shortest_period) / static_cast<double>(spectrum.size() - 1);
  const auto frequency = [&](std::size_t k) { return static_cast<double>(k) * spacing; };
  parallel_for(spectrum.size(),
               [&](std::size_t k) { spectrum[k] = rate_spectrum(history, run.peer_grid.interval, frequency(k)); });
  text = fmt::format("# frequency (Hz), amplitude spectrum of the rate of the {}\n", size_name);
  for (std::size_t k = 0; k < spectrum.size(); ++k)
    fmt::format_to(std::back_inserter(text), "{:.7e} {:.7e}\n", frequency(k), spectrum[k]);
  write_file(run.output_folder() / "plot_source_spectrum.txt", text);
}

}  // namespace lehmann
