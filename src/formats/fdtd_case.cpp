#include "formats/fdtd_case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "fdtd/layout.hpp"
#include "fdtd/stable_step.hpp"
#include "fdtd/superposition.hpp"
#include "formats/fdtd_material_table.hpp"
#include "formats/fdtd_volumes.hpp"
#include "io/spelling.hpp"

namespace lehmann {
namespace {

constexpr int most_fdtd_steps = 100'000'000, most_cells_along = 1 << 20;

const std::vector<std::string> fdtd_field_names{"Vx",      "Vy",      "Vz",      "Sigmaxx", "Sigmayy",
                                                "Sigmazz", "Sigmaxy", "Sigmaxz", "Sigmayz", "Pressure"};

// clang-format off
const std::vector<std::string> fdtd_argument_names{
    "MaterialMap", "MaterialProperties", "Frequency", "SourceMap", "SourceFunctions", "SpatialStep",
    "DurationSimulation", "SensorMap", "Ox", "Oy", "Oz", "AlphaCFL", "NDelta", "ReflectionLimit", "IntervalSnapshots",
    "COMPUTING_BACKEND", "USE_SINGLE", "SPP_ZONES", "SPP_VolumeFraction", "DT", "QfactorCorrection", "CheckOnlyParams",
    "TypeSource", "SelRMSorPeak", "SelMapsRMSPeakList", "SelMapsSensorsList", "SensorSubSampling", "SensorStart",
    "DefaultGPUDeviceName", "DefaultGPUDeviceNumber", "SILENT", "QCorrection", "ReflectorMask", "ManualGroupSize",
    "ManualLocalSize", "FreeSurface", "ExtendMaterials", "MomentSources"};
// clang-format on

/// Reads in stages. Each finds all its faults, and the next can rely on there being none.
class CaseReader {
 public:
  CaseReader(NamedArguments& arguments, const Communicator& ranks, const InStep& in_step)
      : arguments_(arguments), ranks_(ranks), in_step_(in_step) {}

  FdtdMaterials materials() {
    stage([&] { read_medium(); });
    stage([&] { model_.labels = volumes().labels(model_.cells_needed(ranks_), model_.materials.size()); });
    const auto& all = model_.materials;
    const bool is_valid = std::ranges::all_of(all, std::mem_fn(&fdtd::Material::has_valid_poisson_ratio));
    const double limit = is_valid ? step_limit() : uniform_limit();
    return {std::move(model_.materials), limit, is_valid};
  }

  fdtd::Problem problem() {
    stage([&] {
      arguments_.check_names(fdtd_argument_names);
      read_medium();
      check_poisson_ratios(arguments_, model_.materials);
      read_boundary();
      read_recording();
      read_launch();
      check_volumes();
    });
    stage([&] { read_volumes(); });
    if (zones_ > 1) {
      model_.copies = fdtd::superposed_labels(model_.labels, std::exchange(fractions_, {}), zones_, model_.interior());
    }
    const double limit = step_limit();
    problem_.time_step = given_step_ > 0 ? given_step_ : limit;
    // A DT from another program may exceed ours by the error of its fit of Q, which is no fault if it is stable.
    const bool is_too_long = given_step_ > limit * std::min(1.001, 1 / safety_) * (1 + 1e-9) ||
                             (given_step_ > limit && fdtd::step_for_labels(model_, given_step_, ranks_) < given_step_);
    const double prepared_limit = is_too_long ? 0 : fdtd::step_for_prepared_labels(model_, problem_.time_step, ranks_);
    stage([&] { check_step(is_too_long, limit, prepared_limit); });
    stage([&] { read_times(); });
    return std::move(problem_);
  }

 private:
  void stage(const std::function<void()>& read) {
    in_step_([&] {
      read();
      arguments_.diagnostics.throw_errors();
    });
  }
  void warn(const std::string& message) { arguments_.diagnostics.warning(arguments_.place, message); }
  VolumeReader volumes() { return {arguments_, model_.grid()}; }

  void read_medium() {
    model_.frequency = arguments_.positive("Frequency", {}, "Hz");
    model_.spacing = arguments_.positive("SpatialStep", {}, "m");
    safety_ = arguments_.number("AlphaCFL", 0.99, [](double a) { return a > 0 && a <= 1; }, "above 0, and at most 1");
    model_.materials = read_material_table(arguments_, model_.frequency);
    const std::string what = fmt::format("a volume of 1 to {} cells along each axis", most_cells_along);
    const NamedArgument* map = arguments_.array("MaterialMap", 3, what);
    if (map == nullptr) return;
    if (map->size() == 0 || *std::ranges::max_element(map->shape) > most_cells_along) {
      return arguments_.error("MaterialMap has the shape " + shape_text(map->shape), what);
    }
    std::ranges::copy(map->shape, model_.cells.begin());
    if (ranks_.size() > model_.most_ranks()) {
      return arguments_.error(fmt::format("{} ranks cannot share {} planes along x", ranks_.size(), model_.cells[0]),
                              fmt::format("up to {} ranks", model_.most_ranks()));
    }
    [[maybe_unused]] const fdtd::Layout refuses_too_many_cells(model_, ranks_);
  }

  void read_boundary() {
    fdtd::Boundary& boundary = model_.boundary;
    boundary.thickness = arguments_.integer("NDelta", 12, 1, most_cells_along);
    boundary.reflection =
        arguments_.number("ReflectionLimit", 1e-5, [](double r) { return r > 0 && r <= 1; }, "above 0, and at most 1");
    boundary.has_free_surface = arguments_.flag("FreeSurface", false);
    boundary.extends_materials = arguments_.flag("ExtendMaterials", boundary.has_free_surface);
    const int shortest = *std::ranges::min_element(model_.cells);
    if (shortest > 0 && (model_.interior().cells() == 0 || shortest < 6)) {
      arguments_.error(fmt::format("NDelta = {} leaves no room in a grid of {} cells", boundary.thickness,
                                   fmt::join(model_.cells, " x ")),
                       "at least 6 cells along each axis, and some outside the absorbing layer");
    }
  }

  std::vector<fdtd::Field> fields(const std::string& name, const std::vector<std::string>& fallback) {
    const std::vector<std::string> words = arguments_.texts(name, fallback);
    for (const std::string& word : words) {
      if (std::ranges::count(fdtd_field_names, word) > 0) continue;
      arguments_.error(
          fmt::format("{} names the unknown field \"{}\"{}", name, word, suggestion(word, fdtd_field_names)),
          fmt::format("{}", fmt::join(fdtd_field_names, ", ")));
    }
    std::vector<fdtd::Field> named;
    for (std::size_t n = 0; n < fdtd_field_names.size(); ++n) {
      if (std::ranges::count(words, fdtd_field_names[n]) > 0) named.push_back(static_cast<fdtd::Field>(n));
    }
    if (words.empty() && name == "SelMapsRMSPeakList") arguments_.error(name + " is empty", "at least one field");
    return named;
  }

  void read_recording() {
    fdtd::Recording& recording = problem_.recording;
    duration_ = arguments_.positive("DurationSimulation", {}, "s");
    given_step_ = arguments_.positive("DT", 0, "s");
    const int kinds = arguments_.integer("SelRMSorPeak", 1, 1, 3);
    recording.keeps_rms = kinds != 2;
    recording.keeps_peaks = kinds != 1;
    recording.map_fields = fields("SelMapsRMSPeakList", {"Pressure"});
    recording.sensor_fields = fields("SelMapsSensorsList", {"Vx", "Vy", "Vz"});
    recording.every = arguments_.integer("SensorSubSampling", 2, 1, most_fdtd_steps);
    first_sample_ = arguments_.integer("SensorStart", 0, 0, most_fdtd_steps);
    recording.snapshot_interval =
        std::max(0.0, arguments_.number("IntervalSnapshots", -1, [](double) { return true; }, "a time in s, or -1"));
  }

  /// Tiles leave a launch no shape, so only the product counts. 0 stands for automatic.
  double launch_size(const std::string& name) {
    const std::vector<double> sizes = arguments_.numbers(name, 3);
    if (std::ranges::all_of(sizes, [](double size) { return size == -1; })) return 0;
    const auto is_size = [](double size) { return size >= 1 && size <= most_fdtd_steps && size == std::floor(size); };
    if (sizes.size() == 3 && std::ranges::all_of(sizes, is_size)) return sizes[0] * sizes[1] * sizes[2];
    arguments_.error(fmt::format("{} = [{}] is not a size", name, fmt::join(sizes, ", ")),
                     "three positive whole numbers, or -1 for all three");
    return 0;
  }

  void read_launch() {
    constexpr int most = fdtd::MOST_GPU_THREADS;
    const double threads = launch_size("ManualLocalSize");
    if (threads > most) warn(fmt::format("ManualLocalSize asks for {} threads; the kernels take {}", threads, most));
    problem_.launch = {static_cast<int>(std::min<double>(threads, most)),
                       static_cast<int>(std::min<double>(launch_size("ManualGroupSize"), most_fdtd_steps))};
  }

  /// All that can be told from their shapes.
  void check_volumes() {
    fdtd::Sources& sources = problem_.sources;
    const int type = arguments_.integer("TypeSource", 0, 0, 3);
    sources.drives_stress = type >= 2;
    sources.overwrites = type % 2 == 1;
    zones_ = arguments_.integer("SPP_ZONES", 1, 1, 1000);
    functions_ = arguments_.array("SourceFunctions", 2, "a row of samples for each source");
    if (model_.grid().cells() == 0) return;
    std::vector<std::string> needed{"SensorMap"};
    if (arguments_.has("SourceMap") || !arguments_.has("MomentSources")) {
      needed.emplace_back("SourceMap");
      for (const std::string name : {"Ox", "Oy", "Oz"}) {
        const bool is_one = !arguments_.has(name) ||
                            (arguments_.given.at(name).size() == 1 && arguments_.numbers(name, 1) == std::vector{1.0});
        if (sources.drives_stress && is_one) continue;
        if (sources.drives_stress && name != "Ox") {
          arguments_.error(fmt::format("{} is given, though TypeSource = {} has only Ox", name, type), "[1]");
        } else {
          weights_.push_back(name);
        }
      }
    }
    needed.append_range(weights_);
    if (arguments_.has("ReflectorMask")) needed.emplace_back("ReflectorMask");
    if (zones_ > 1) needed.emplace_back("SPP_VolumeFraction");
    for (const std::string& name : needed) volumes().check_shape(name);
  }

  void read_volumes() {
    VolumeReader reader = volumes();
    const fdtd::Box needed = model_.cells_needed(ranks_);
    model_.labels = reader.labels(zones_ > 1 ? model_.grid() : needed, model_.materials.size());
    if (zones_ > 1) fractions_ = reader.fractions();
    if (arguments_.has("ReflectorMask")) model_.reflectors = reader.reflectors(needed);
    problem_.recording.sensors = reader.sensors();
    std::vector<fdtd::CellSource>& cells = problem_.sources.cells;
    if (arguments_.has("SourceMap")) cells = reader.sources(functions_->shape[0], weights_);
    const auto is_idle = [inside = model_.interior()](const auto& source) { return !inside.contains(source.cell); };
    if (!cells.empty() && std::ranges::all_of(cells, is_idle)) {
      warn("all sources of SourceMap lie in the absorbing layer, where they do nothing");
    }
    if (arguments_.has("MomentSources")) read_moments();
  }

  void read_moments() {
    const std::string what = "a row for each source: i, j, k, its row of SourceFunctions, Mxx, Myy, Mzz, Mxy, Mxz, Myz";
    const NamedArgument* table = arguments_.array("MomentSources", 2, what);
    if (table == nullptr || table->size() == 0) return;
    if (table->shape[1] != 10) return arguments_.error("MomentSources has the shape " + shape_text(table->shape), what);
    const std::vector<double> values = arguments_.numbers("MomentSources", table->size());
    const fdtd::Box interior = model_.interior();
    for (std::size_t row = 0; row < table->shape[0]; ++row) {
      const double* entry = &values[10 * row];
      const auto require = [&](bool holds, int column, const auto& allowed) {
        if (holds) return;
        arguments_.error(fmt::format("MomentSources[{}, {}] = {} is out of range", row, column, entry[column]),
                         allowed());
      };
      for (int axis = 0; axis < 3; ++axis) {
        const double low = interior.first[axis] - 0.5, high = interior.end[axis] - 0.5;
        require(entry[axis] >= low && entry[axis] <= high, axis,
                [&] { return fmt::format("{} to {} cells, outside the absorbing layer", low, high); });
      }
      const std::size_t functions = functions_->shape[0];
      require(entry[3] >= 1 && entry[3] <= functions && entry[3] == std::floor(entry[3]), 3,
              [&] { return fmt::format("a row of SourceFunctions, from 1 to {}", functions); });
      for (int n = 4; n < 10; ++n) require(std::isfinite(entry[n]), n, [] { return "a moment, in N m"; });
      if (!arguments_.diagnostics.errors().empty()) continue;
      problem_.sources.moments.push_back({{entry[0], entry[1], entry[2]},
                                          static_cast<int>(entry[3]) - 1,
                                          {entry[4], entry[5], entry[6], entry[7], entry[8], entry[9]}});
    }
  }

  [[nodiscard]] double uniform_limit() const {
    return safety_ * fdtd::uniform_step_limit(model_.materials, model_.frequency, model_.spacing);
  }

  /// It depends only on what CalculateMatricesForPropagation is told, by which scripts sample their sources.
  [[nodiscard]] double step_limit() const {
    const double uniform = uniform_limit(), stable = fdtd::step_for_labels(model_, uniform, ranks_);
    return stable < uniform ? safety_ * stable : uniform;
  }

  void check_step(bool is_too_long, double limit, double prepared_limit) {
    const std::string cause = limit < uniform_limit() ? ", which the interfaces in MaterialMap set" : "";
    if (is_too_long) {
      arguments_.error(fmt::format("DT = {} s is longer than the stable step{}", given_step_, cause),
                       fmt::format("up to {} s", limit));
    } else if (prepared_limit < problem_.time_step) {
      arguments_.error(fmt::format("a step of {} s is not stable at the interfaces that {} with material 0",
                                   problem_.time_step, zones_ > 1 ? "the superposition makes" : "the layer makes"),
                       fmt::format("a DT of up to {} s", std::min(safety_, 0.999) * prepared_limit));
    } else if (given_step_ == 0 && !cause.empty()) {
      warn(fmt::format("the step is {} s{}, and not the table's {} s: sample SourceFunctions at that", limit, cause,
                       uniform_limit()));
    }
  }

  void read_times() {
    const double steps = std::ceil(duration_ / problem_.time_step);
    if (steps > most_fdtd_steps) {
      return arguments_.error(fmt::format("DurationSimulation = {} s takes {:.3g} steps", duration_, steps),
                              fmt::format("up to {} steps", most_fdtd_steps));
    }
    problem_.steps = static_cast<int>(steps);
    fdtd::Recording& recording = problem_.recording;
    if (const int samples = problem_.steps / recording.every; first_sample_ >= samples) {
      return arguments_.error(fmt::format("SensorStart = {} is out of range: {} steps hold {} samples of "
                                          "SensorSubSampling = {} steps",
                                          first_sample_, steps, samples, recording.every),
                              "fewer than there are samples");
    }
    recording.first_step = first_sample_ * recording.every;

    fdtd::Sources& sources = problem_.sources;
    const std::size_t rows = functions_->shape[0],
                      samples = std::min<std::size_t>(functions_->shape[1], problem_.steps);
    sources.samples = static_cast<int>(samples);
    sources.functions.resize(rows * samples);
    functions_->read({0, 0}, {rows, samples}, sources.functions);
    for (std::size_t n = 0; n < sources.functions.size(); ++n) {
      if (std::isfinite(sources.functions[n])) continue;
      return arguments_.error(
          fmt::format("SourceFunctions[{}, {}] = {}", n / samples, n % samples, sources.functions[n]),
          "finite numbers");
    }
  }

  NamedArguments& arguments_;
  const Communicator& ranks_;
  const InStep& in_step_;
  fdtd::Problem problem_;
  fdtd::Model& model_ = problem_.model;
  double safety_ = 0, duration_ = 0, given_step_ = 0;
  int first_sample_ = 0, zones_ = 1;
  const NamedArgument* functions_ = nullptr;
  std::vector<std::string> weights_;
  fdtd::Volume<double> fractions_;
};

}  // namespace

const std::string& fdtd_field_name(fdtd::Field field) { return fdtd_field_names.at(static_cast<std::size_t>(field)); }

FdtdMaterials read_fdtd_materials(NamedArguments& arguments, const Communicator& ranks, const InStep& in_step) {
  return CaseReader(arguments, ranks, in_step).materials();
}

fdtd::Problem read_fdtd_problem(NamedArguments& arguments, const Communicator& ranks, const InStep& in_step) {
  return CaseReader(arguments, ranks, in_step).problem();
}

}  // namespace lehmann
