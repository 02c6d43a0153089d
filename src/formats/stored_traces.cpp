#include "formats/stored_traces.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/parallel.hpp"
#include "formats/fields.hpp"
#include "formats/time_grid.hpp"
#include "io/hdf5.hpp"

namespace lehmann {
namespace {

constexpr std::size_t most_trace_samples = 100'000'000;
/// How far a time in a file may be from its place on an even grid, in intervals.
constexpr double time_tolerance = 0.05;

/// `place_of(n)` is where row n stands.
TimeGrid even_grid(const std::vector<double>& times, const std::string& file,
                   const std::function<Place(std::size_t)>& place_of) {
  if (times.size() < 2) throw InputError({file}, fmt::format("has {} rows", times.size()), "2 or more");
  const int count = static_cast<int>(times.size());
  const TimeGrid grid{times.front(), (times.back() - times.front()) / (count - 1), count};
  const auto refuse = [&](int n) {
    throw InputError(place_of(n), fmt::format("time = {} follows {}", times[n], times[n - 1]),
                     fmt::format("times that rise evenly, here by {:.6g} s", std::abs(grid.interval)));
  };
  // A gap is named where it is, and not where the rows first stray from the grid that it distorts.
  for (int n = 1; n < count; ++n) {
    if (!(std::abs(times[n] - times[n - 1] - grid.interval) < 0.4 * grid.interval)) refuse(n);
  }
  for (int n = 1; n < count; ++n) {
    if (std::abs(times[n] - grid.time(n)) > time_tolerance * grid.interval) refuse(n);
  }
  return grid;
}

/// The dataset's number of rows, if it has so many columns; one column stands for one dimension.
std::optional<int> rows_of_trace(const hdf5::Dataset& dataset, std::size_t columns) {
  const hdf5::Shape shape = dataset.shape();
  const bool fits = shape == (columns == 1 ? hdf5::Shape{shape[0]} : hdf5::Shape{shape[0], columns});
  return fits && shape[0] <= most_trace_samples ? std::optional(static_cast<int>(shape[0])) : std::nullopt;
}

StoredTrace read_asdf_waveform(const hdf5::Dataset& dataset, const std::string& file, const Instant& time_zero) {
  const std::optional<int> rows = rows_of_trace(dataset, 1);
  if (!rows) throw InputError({file}, "is not a trace", fmt::format("a list of up to {} samples", most_trace_samples));
  const std::int64_t start = dataset.integer("starttime") / 1000 - time_zero.microseconds;
  return {file, {1e-6 * static_cast<double>(start), 1 / dataset.number("sampling_rate"), *rows}, dataset.read<float>()};
}

StoredTrace read_asdf_adjoint_source(const hdf5::Dataset& dataset, const std::string& file, const RunDirectory& run) {
  for (const TimeGrid& grid : {run.peer_grid, run.output_grid}) {
    if (rows_of_trace(dataset, 1) == grid.samples) return {file, grid, dataset.read<float>()};
  }
  if (!rows_of_trace(dataset, 2)) {
    throw InputError({file}, fmt::format("has the shape ({})", fmt::join(dataset.shape(), ", ")),
                     fmt::format("the {} samples of a seismogram, or rows of time and value", run.output_grid.samples));
  }
  const std::vector<double> rows = dataset.read<double>();
  StoredTrace trace{file};
  std::vector<double> times;
  for (std::size_t n = 0; n < rows.size(); n += 2) {
    times.push_back(rows[n]);
    trace.samples.push_back(static_cast<float>(rows[n + 1]));
  }
  trace.grid = even_grid(times, file, [&](std::size_t) { return Place{file}; });
  return trace;
}

void check_stored_trace(const StoredTrace& trace, const TimeGrid& record) {
  const TimeGrid& grid = trace.grid;
  constexpr double least_interval = 1e-4, greatest_interval = 1e4;
  if (!(grid.samples >= 2 && grid.interval >= least_interval && grid.interval <= greatest_interval)) {
    throw InputError({trace.file}, fmt::format("has {} samples, {:g} s apart", grid.samples, grid.interval),
                     fmt::format("2 or more, {:g} to {:g} s apart", least_interval, greatest_interval));
  }
  if (!(grid.start < record.end() && grid.end() > record.start)) {
    throw InputError({trace.file}, fmt::format("runs from {:g} to {:g} s", grid.start, grid.end()),
                     fmt::format("times that reach into the record, from {:g} to {:g} s", record.start, record.end()));
  }
  const auto bad = std::ranges::find_if(trace.samples, [](float x) { return !std::isfinite(x); });
  if (bad != trace.samples.end()) {
    throw InputError({trace.file}, fmt::format("sample {} is {}", bad - trace.samples.begin() + 1, *bad),
                     "finite numbers within single precision");
  }
}

bool is_strain_channel(std::string_view channel) {
  return channel.starts_with('S') && channel.find_first_of("NEZ") == 1;
}

}  // namespace

StoredTrace read_two_columns(const std::string& file) {
  const std::string text = read_text_file(file, longest_trace_file);
  const std::vector<Line> lines = content_lines(text);
  StoredTrace trace{file};
  std::vector<double> times;
  for (const Line& line : lines) {
    const std::vector<std::string_view> columns = split_columns(line.text, 2);
    const auto number = [&](int column) { return columns.size() == 2 ? parse_number(columns[column]) : std::nullopt; };
    const std::optional<double> time = number(0), value = number(1);
    if (!time || !value) {
      throw InputError({file, line.number}, fmt::format("{} is not two numbers", in_quotes(line.text)),
                       "a time in s, and a value");
    }
    times.push_back(*time);
    trace.samples.push_back(static_cast<float>(*value));
  }
  trace.grid = even_grid(times, file, [&](std::size_t row) { return Place{file, lines[row].number}; });
  return trace;
}

Vec3 component_direction(char component, const Bearing& bearing) {
  if (component == 'Z') return {0, 0, 1};
  const double azimuth = (bearing.back_azimuth + 180) * degree;
  const Vec3 first =
      component == 'N' || component == 'E' ? Vec3{1, 0, 0} : Vec3{std::cos(azimuth), std::sin(azimuth), 0};
  return component == 'N' || component == 'R' ? first : Vec3{-first.y, first.x, 0};
}

bool is_same_grid(const TimeGrid& first, const TimeGrid& second) {
  const double stray = std::max(std::abs(first.start - second.start), std::abs(first.end() - second.end()));
  return first.samples == second.samples && stray < 0.01 * first.interval;
}

TraceStore::TraceStore(const RunDirectory& run, const std::filesystem::path& path)
    : run_(run), name_(path.lexically_normal().string()) {
  for (const Station& station : run.stations) entries_[station.code()];
}

TraceStore TraceStore::of_adjoint_sources(const RunDirectory& run) {
  const bool is_asdf = run.parameters.flag("READ_ADJSRC_ASDF");
  TraceStore store(run, run.path / (is_asdf ? "SEM/adjoint.h5" : "SEM"));
  if (is_asdf) {
    store.index_asdf_adjoint_sources();
    return store;
  }
  for (const std::string& name : store.file_names()) {
    if (lower_case(name).ends_with(".adj")) store.add_by_name(name, {"", store.name_ + "/" + name, read_two_columns});
  }
  return store;
}

TraceStore TraceStore::of_observations(const RunDirectory& run, const std::filesystem::path& path) {
  TraceStore store(run, path);
  if (is_regular_file(path)) {
    store.index_asdf_waveforms();
    return store;
  }
  const auto read_binary = [zero = run.event.time_zero()](const std::string& file) { return read_sac(file, zero); };
  for (const std::string& name : store.file_names()) {
    const std::string file = (std::filesystem::path(store.name_) / name).string();
    if (lower_case(name).ends_with(".sac")) store.add_by_name(name, {"", file, read_binary});
    if (lower_case(name).ends_with(".ascii")) store.add_by_name(name, {"", file, read_two_columns});
  }
  return store;
}

TraceStore TraceStore::of_given_traces(const RunDirectory& run, const std::string& name,
                                       std::span<const GivenTrace> traces) {
  TraceStore store(run, name);
  for (const GivenTrace& trace : traces) {
    const std::string code = Station{trace.station, trace.network}.code();
    if (!store.entries_.contains(code) || trace.channel.empty() || is_strain_channel(trace.channel)) continue;
    const auto read = [&trace, zero = run.event.time_zero()](const std::string& file) {
      TimeGrid grid = trace.grid;
      grid.start += 1e-6 * static_cast<double>(trace.reference.microseconds - zero.microseconds);
      return StoredTrace{file, grid, {trace.samples.begin(), trace.samples.end()}};
    };
    store.add(code, {trace.channel, fmt::format("{} {}.{}.{}", name, code, trace.location, trace.channel), read});
  }
  return store;
}

std::vector<std::string> TraceStore::file_names() const {
  std::error_code failure;
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(name_, failure)) names.push_back(file.path().filename());
  if (failure) throw InputError({name_}, "cannot be read: " + failure.message(), "a folder of traces");
  std::ranges::sort(names);
  return names;
}

void TraceStore::index_asdf_waveforms() {
  is_hdf5_ = true;
  const hdf5::Group waveforms = hdf5::open_file(name_).group("Waveforms");
  for (const std::string& station : waveforms.names()) {
    for (const std::string& name : waveforms.group(station).names()) {
      const auto read = [=, zero = run_.event.time_zero()](const std::string& file) {
        return read_asdf_waveform(waveforms.group(station).dataset(name), file, zero);
      };
      add_by_name(name.substr(0, name.find("__")), {"", fmt::format("{}:{}", name_, name), read});
    }
  }
}

void TraceStore::index_asdf_adjoint_sources() {
  is_hdf5_ = true;
  const hdf5::Group sources = hdf5::open_file(name_).group("AuxiliaryData").group("AdjointSources");
  std::map<std::string, std::string> codes;  // by NET_STA
  for (const Station& station : run_.stations) codes[station.network + "_" + station.name] = station.code();
  for (const std::string& name : sources.names()) {
    const std::size_t last = name.rfind('_');
    const auto code = codes.find(name.substr(0, last));
    if (code == codes.end()) continue;
    const auto read = [=, &run = run_](const std::string& file) {
      return read_asdf_adjoint_source(sources.dataset(name), file, run);
    };
    add(code->second, {name.substr(last + 1), fmt::format("{}:{}", name_, name), read});
  }
}

void TraceStore::add(const std::string& code, Entry entry) {
  const char component = static_cast<char>(std::toupper(static_cast<unsigned char>(entry.channel.back())));
  entries_.at(code)[component].push_back(std::move(entry));
}

void TraceStore::add_by_name(std::string_view name, Entry entry) {
  constexpr std::size_t longest_location = 2, channel_length = 3;
  // A station's name may have dots of its own, so the longest code comes first.
  for (std::size_t dot = name.rfind('.'); dot != 0 && dot != std::string_view::npos; dot = name.rfind('.', dot - 1)) {
    if (!entries_.contains(name.substr(0, dot))) continue;
    std::string_view rest = name.substr(dot + 1);
    if (const std::size_t next = rest.find('.'); next <= longest_location) rest.remove_prefix(next + 1);
    entry.channel = rest.substr(0, rest.find('.'));
    if (entry.channel.size() == channel_length && !is_strain_channel(entry.channel)) {
      add(std::string(name.substr(0, dot)), std::move(entry));
    }
    return;
  }
}

bool TraceStore::has(const Station& station, char component) const {
  return entries_.at(station.code()).contains(component);
}

StoredTrace TraceStore::read(const Station& station, char component) const {
  std::vector<Entry> found = entries_.at(station.code()).at(component);
  const std::string own{band_letter(run_.output_grid.interval), 'X', component};
  const auto is_foreign = [&](const Entry& entry) { return entry.channel != own; };
  if (!std::ranges::all_of(found, is_foreign)) std::erase_if(found, is_foreign);
  // A run may write each trace in both formats. SAC has the date.
  if (found.size() == 2 && found[0].channel == found[1].channel) {
    const auto ends_in = [&](const char* end) { return found[0].file.ends_with(end) || found[1].file.ends_with(end); };
    if (ends_in(".sem.sac"))
      std::erase_if(found, [](const Entry& entry) { return entry.file.ends_with(".sem.ascii"); });
  }
  if (found.size() > 1) {
    throw InputError({found[0].file},
                     fmt::format("and {} are both component {} of {}", found[1].file, component, station.code()),
                     fmt::format("one trace for each component, or just one of channel {}", own));
  }
  StoredTrace trace = found[0].read(found[0].file);
  check_stored_trace(trace, run_.peer_grid);
  return trace;
}

void TraceStore::read_each(std::size_t count, const std::function<void(std::size_t)>& body,
                           Diagnostics& diagnostics) const {
  std::vector<std::optional<InputError>> errors(count);
  const auto attempt = [&](std::size_t i) {
    try {
      body(i);
    } catch (const InputError& error) {
      errors[i] = error;
    }
  };
  if (is_hdf5_) {
    for (std::size_t i = 0; i < count; ++i) attempt(i);
  } else {
    parallel_for(count, attempt, 1);
  }
  for (const std::optional<InputError>& error : errors) {
    if (error) diagnostics.error(*error);
  }
}

}  // namespace lehmann
