#include "formats/noise_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "adjoint/noise_spectrum.hpp"
#include "formats/adjoint_keys.hpp"
#include "formats/fields.hpp"
#include "formats/inventory.hpp"
#include "formats/recipe.hpp"
#include "formats/stored_traces.hpp"
#include "formats/time_grid.hpp"
#include "io/output_file.hpp"
#include "mesher/locator.hpp"
#include "wave/placement.hpp"

namespace lehmann {
namespace {

constexpr std::string_view noise_key = "NOISE_TOMOGRAPHY";
constexpr std::size_t longest_noise_note = 1 << 20;

std::string noise_file(const RunDirectory& run, std::string_view name) {
  return (run.path / "NOISE_TOMOGRAPHY" / name).lexically_normal().string();
}

/// The numbers that the lines of a small file start with, of which there have to be `count`.
std::vector<double> read_noise_numbers(const std::string& file, std::size_t count, const std::string& allowed) {
  const std::string text = read_text_file(file, longest_noise_note);
  std::vector<double> numbers;
  for (const Line& line : content_lines(text)) {
    const std::size_t before = numbers.size();
    for (const std::string_view word : split_words(line.text)) {
      const std::optional<double> number = parse_number(word);
      if (!number) break;
      numbers.push_back(*number);
    }
    if (numbers.size() == before) {
      throw InputError({file, line.number}, in_quotes(line.text) + " is not a number", allowed);
    }
  }
  if (numbers.size() != count) throw InputError({file}, fmt::format("has {} numbers", numbers.size()), allowed);
  return numbers;
}

/// Step 3 has the adjoint stations in its run, but the number still counts those of step 1.
std::vector<Station> noise_stations(const RunDirectory& run, Diagnostics& diagnostics) {
  if (!has_adjoint_sources(run.parameters)) return run.stations;
  const std::string& chosen = run.parameters.text("STATION_FILE");
  const std::string name = chosen.empty() ? "DATA/STATIONS" : chosen;
  const std::string file = ((exists(run.path / name) ? run.path : run.shared_path) / name).lexically_normal().string();
  return parse_inventory(run.parameters, {}, read_text_file(file, longest_trace_file), file, diagnostics);
}

double station_depth(const RunDirectory& run, const Station& station) {
  return run.parameters.flag("RECEIVERS_CAN_BE_BURIED") ? std::max(station.burial * metre, 0.0) : 0;
}

/// As in SPECFEM3D_GLOBE, the number counts the lines of STATIONS_FILTERED.
Station read_main_station(const RunDirectory& run, NoiseInput& noise, Diagnostics& diagnostics) {
  std::vector<Station> stations = noise_stations(run, diagnostics);
  if (run.mesh.chunks != 6 && diagnostics.errors().empty()) {
    const EarthModel& earth = run.model.earth;
    const Lattice lattice(run.mesh, design_layering(run.mesh, earth));
    std::erase_if(stations, [&](const Station& station) {
      const auto location = locate(lattice, earth, local_axes(earth, station.latitude, station.longitude)[2],
                                   station_depth(run, station), site_tolerance);
      return !location || location->miss > site_tolerance;
    });
  }
  const std::string file = noise_file(run, "irec_main_noise");
  const std::string allowed =
      fmt::format("the main station's number, from 1, among the {} stations within the mesh", stations.size());
  const double number = read_noise_numbers(file, 1, allowed).front();
  if (number < 1 || number > static_cast<double>(stations.size()) || number != std::floor(number)) {
    throw InputError({file}, fmt::format("{} is no station's number", number), allowed);
  }
  noise.main_number = static_cast<int>(number);
  noise.main_code = stations[noise.main_number - 1].code();
  return stations[noise.main_number - 1];
}

Vec3 read_main_direction(const RunDirectory& run) {
  const std::string file = noise_file(run, "nu_main");
  const std::string allowed = "the north, east and up parts of a direction, one on each line";
  const std::vector<double> parts = read_noise_numbers(file, 3, allowed);
  const Vec3 direction{parts[0], parts[1], parts[2]};
  if (!(norm(direction) > 1e-30 && norm(direction) < 1e30)) {
    throw InputError({file}, fmt::format("has the length {}", norm(direction)), allowed);
  }
  return direction;
}

/// The middle of the rows is put at the middle of the record, and what then lies outside the record is dropped.
TimeFunction read_noise_spectrum(const RunDirectory& run, NoiseInput& noise, Diagnostics& diagnostics) {
  const StoredTrace trace = read_two_columns(noise_file(run, "S_squared"));
  TimeGrid grid = trace.grid;
  const double step = run.peer_grid.interval;
  if (grid.samples == std::lround(noise.duration / step) + 1) {
    if (std::abs(grid.interval / step - 1) > 0.01) {
      diagnostics.warning({trace.file}, fmt::format("has a row for each step, so they are taken to be DT = {} s apart, "
                                                    "and not {:.6g} s",
                                                    step, grid.interval));
    }
    grid.interval = step;
  }
  const double excess = (grid.samples - 1 - noise.duration / grid.interval) / 2;
  const int dropped = static_cast<int>(std::ceil(std::max(excess - 1e-6, 0.0)));
  const auto samples = std::span(trace.samples).subspan(dropped, std::max(grid.samples - 2 * dropped, 0));
  grid = {(dropped - excess) * grid.interval, grid.interval, static_cast<int>(samples.size())};

  const auto is_sound = [](float value) { return std::isfinite(value); };
  if (samples.size() < 3 || !std::ranges::all_of(samples, is_sound) ||
      std::ranges::all_of(samples, [](float value) { return value == 0; })) {
    throw InputError({trace.file}, fmt::format("has no autocorrelation within the record of {:g} s", noise.duration),
                     "3 or more rows there, not all zero and all within single precision, with zero lag in the middle");
  }
  noise.spectrum_checksum = Checksum().add(bytes_of(samples)).add(fmt::format("{:.6e}", grid.interval)).text();
  NoiseSpectrum spectrum = band_limited_noise(grid, samples, run.physics.shortest_period);
  noise.bandwidth = spectrum.bandwidth;
  return std::move(spectrum.function);
}

bool asks_for_distribution(const RunDirectory& run) {
  const std::string file = noise_file(run, "use_external_noise_distribution");
  return std::filesystem::exists(file) &&
         read_noise_numbers(file, 1, "1 to read the noise's distribution from files, or 0").front() != 0;
}

}  // namespace

bool is_noise_run(const Parameters& parameters) { return parameters.integer(noise_key) != 0; }

void check_noise_keys(const Parameters& parameters, Diagnostics& diagnostics) {
  const int step = parameters.integer(noise_key);
  const SimulationType type = simulation_type(parameters);
  if (step == 0 || type == (step == 3 ? SimulationType::kernels : SimulationType::forward)) return;
  if (step > 1 && type == SimulationType::gradient) return;
  diagnostics.error(
      parameters.place(noise_key),
      fmt::format("{} does not go with {}", parameters.statement(noise_key), parameters.statement("SIMULATION_TYPE")),
      "type 1 for steps 1 and 2, and type 3 for step 3; `lehmann gradient` takes 2 or 3");
}

void read_noise_input(RunDirectory& run, Diagnostics& diagnostics) {
  const double step = run.peer_grid.interval;
  NoiseInput noise{.is_generating = run.parameters.integer(noise_key) == 1,
                   .duration = step * (peer_step_count(run.parameters, step, 0) - 1)};
  Station station;
  TimeFunction spectrum;
  const auto attempt = [&](const auto& read) {
    try {
      read();
    } catch (const InputError& error) {
      diagnostics.error(error);
    }
  };
  attempt([&] { station = read_main_station(run, noise, diagnostics); });
  attempt([&] { noise.main_direction = read_main_direction(run); });
  attempt([&] { spectrum = read_noise_spectrum(run, noise, diagnostics); });
  attempt([&] { noise.has_distribution = !noise.is_generating && asks_for_distribution(run); });
  diagnostics.throw_errors();

  const auto [north, east, up] = noise_force_unit * noise.main_direction;
  const PointSource source{.location = {station.latitude, station.longitude, station_depth(run, station)},
                           .force = {-north, east, up}};
  const Mat3 axes = local_axes(run.model.earth, station.latitude, station.longitude);
  run.event = {.name = "noise", .is_force = true, .sources = {source}};
  run.sources = {
      {.site = {axes[2], source.location.depth}, .force = transposed(axes) * source.force, .history = spectrum}};
  run.noise = std::move(noise);
}

void write_noise_notes(const RunDirectory& run) {
  const NoiseInput& noise = run.noise.value();
  const auto [north, east, up] = noise.main_direction;
  const std::filesystem::path folder = run.output_folder();
  write_file(folder / "NOISE_SIMULATION.txt",
             fmt::format("Step {} of a noise simulation, without an earthquake. Zero lag is at {:.10g} s.\n",
                         run.parameters.integer(noise_key), noise.duration / 2));
  write_file(folder / "irec_main_noise.txt",
             fmt::format("The main station is {}, number {}\n", noise.main_code, noise.main_number));
  write_file(folder / "nu_main.txt", fmt::format("Its direction, north, east and up, is {} {} {}\n", north, east, up));
}

}  // namespace lehmann
