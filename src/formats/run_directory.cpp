#include "formats/run_directory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "formats/adjoint_keys.hpp"
#include "formats/chunks.hpp"
#include "formats/event_choice.hpp"
#include "formats/fields.hpp"
#include "formats/geography.hpp"
#include "formats/gll_model.hpp"
#include "formats/inventory.hpp"
#include "formats/job_keys.hpp"
#include "formats/movie_keys.hpp"
#include "formats/sources.hpp"
#include "formats/steady_state_keys.hpp"
#include "formats/time_grid.hpp"

namespace lehmann {
namespace {

constexpr std::size_t mebibyte = 1 << 20, longest_par_file = mebibyte, longest_list = 512 * mebibyte;

/// The path as the user would type it.
std::string file_in(const std::filesystem::path& directory, const std::string& name) {
  return (directory / name).lexically_normal().string();
}

/// A file that cannot be read gives an error and an empty result.
template <class Parse, class Result = std::invoke_result_t<Parse, std::string_view, std::string, Diagnostics&>>
Result parse_file(Parse parse, const std::string& file, Diagnostics& diagnostics,
                  const std::optional<InputText>& given = {}) {
  try {
    return parse(given ? given->text : read_text_file(file, longest_list), file, diagnostics);
  } catch (const InputError& error) {
    diagnostics.error(error);
    return {};
  }
}

double planet_rotation_rate(const Parameters& parameters) {
  return 2 * pi / parameters.number("LENGTH_OF_DAY_IN_SECONDS");
}

ModelRequest model_request(const std::filesystem::path& directory, const Parameters& parameters) {
  return {.name = parameters.text("MODEL"),
          .place = parameters.place("MODEL"),
          .run_directory = directory,
          .model_file = parameters.text("MODEL_FILE"),
          .model_file_place = parameters.place("MODEL_FILE"),
          .topography_file = parameters.text("TOPOGRAPHY_FILE"),
          .topography_file_place = parameters.place("TOPOGRAPHY_FILE"),
          .topography = parameters.flag("TOPOGRAPHY"),
          .ellipticity = parameters.flag("ELLIPTICITY"),
          .oceans = parameters.flag("OCEANS"),
          .gravity = parameters.flag("GRAVITY"),
          .full_tiso_mantle = parameters.flag("USE_FULL_TISO_MANTLE"),
          .rotation_rate = planet_rotation_rate(parameters),
          .gll_base = parameters.text("MODEL_UNDER_GLL"),
          .gll_base_place = parameters.place("MODEL_UNDER_GLL")};
}

Attenuation chosen_attenuation(const Parameters& parameters) {
  if (!parameters.flag("ATTENUATION")) return Attenuation::none;
  return parameters.flag("PARTIAL_PHYS_DISPERSION_ONLY") ? Attenuation::dispersion_only : Attenuation::full;
}

void check_switches(const Parameters& parameters, Diagnostics& diagnostics) {
  const Attenuation attenuation = chosen_attenuation(parameters);
  if (parameters.flag("ABSORB_USING_GLOBAL_SPONGE") && attenuation != Attenuation::full) {
    diagnostics.error(parameters.place("ABSORB_USING_GLOBAL_SPONGE"),
                      "the sponge absorbs by damping, and this run has none",
                      "ATTENUATION = .true. with PARTIAL_PHYS_DISPERSION_ONLY = .false.");
  }
  if (attenuation == Attenuation::dispersion_only) {
    diagnostics.warning(parameters.place("PARTIAL_PHYS_DISPERSION_ONLY"),
                        "PARTIAL_PHYS_DISPERSION_ONLY = .true., so this run is undamped");
  }
  const auto settings = parameters.settings();
  if (std::ranges::none_of(settings, [](const auto& setting) {
        return setting.first.starts_with("OUTPUT_SEISMOS_") && std::get<bool>(setting.second);
      })) {
    diagnostics.warning(parameters.place("OUTPUT_SEISMOS_ASCII_TEXT"), "every format of seismograms is switched off");
  }
}

Physics chosen_physics(const Parameters& parameters, const MeshSpec& mesh, const EarthModel& earth) {
  Physics physics;
  physics.shortest_period = shortest_period(parameters, mesh, earth.reference().radius());
  physics.attenuation = chosen_attenuation(parameters);
  physics.gravity = parameters.flag("GRAVITY");
  physics.rotation_rate = parameters.flag("ROTATION") ? planet_rotation_rate(parameters) : 0;
  physics.oceans = parameters.flag("OCEANS");
  physics.absorbing = mesh.chunks != 6 && parameters.flag("ABSORBING_CONDITIONS");
  if (parameters.flag("ABSORB_USING_GLOBAL_SPONGE")) {
    const Mat3 axes = local_axes(earth, parameters.number("SPONGE_LATITUDE_IN_DEGREES"),
                                 parameters.number("SPONGE_LONGITUDE_IN_DEGREES"));
    physics.sponge = Sponge{axes[2], parameters.number("SPONGE_RADIUS_IN_DEGREES") * degree};
  }
  return physics;
}

/// Why nothing can stand at this depth [km]; empty if something can.
std::string_view fault_of_depth(const RadialModel& reference, double depth) {
  if (depth > reference.radius()) return "is beyond the planet's centre";
  return reference.shells()[reference.shell_at(reference.radius() - depth)].is_fluid() ? "is in a fluid" : "";
}

void check_source_depths(const RunDirectory& run, Diagnostics& diagnostics) {
  for (const PointSource& source : run.event.sources) {
    const double depth = source.location.depth;
    std::string fault(fault_of_depth(run.model.earth.reference(), depth));
    if (fault.empty() && run.mesh.cutoff_depth > 0 && depth > run.mesh.cutoff_depth) {
      fault = fmt::format("is below the mesh, which is cut off at {:g} km", run.mesh.cutoff_depth);
    }
    if (fault.empty()) continue;
    diagnostics.error({run.sources_name, source.depth_line}, fmt::format("depth = {} {}", depth, fault),
                      "a depth in km, within a solid part of the mesh");
  }
}

std::vector<Receiver> place_receivers(const RunDirectory& run, const std::string& file, Diagnostics& diagnostics) {
  const bool can_be_buried = run.parameters.flag("RECEIVERS_CAN_BE_BURIED");
  std::vector<Receiver> receivers;
  int above_ground = 0;
  for (const Station& station : run.stations) {
    const double depth = can_be_buried ? station.burial * metre : 0;
    if (depth < 0 && ++above_ground == 1) {
      diagnostics.warning({file, station.line},
                          fmt::format("burial = {} is above the ground: {} and any others like it stand "
                                      "on the surface",
                                      station.burial, station.code()));
    }
    const auto [south, east, up] = local_axes(run.model.earth, station.latitude, station.longitude);
    receivers.push_back({.site = {up, std::max(depth, 0.0)}, .axes = {-south, east, up}});
    const std::string_view fault = fault_of_depth(run.model.earth.reference(), receivers.back().site.depth);
    if (fault.empty()) continue;
    diagnostics.error({file, station.line},
                      fmt::format("burial = {} for station {} {}", station.burial, station.code(), fault),
                      "a depth in m, within a solid");
  }
  return receivers;
}

std::vector<std::string> notes_for_log(const RunDirectory& run, const PulseRules& rules) {
  std::vector<std::string> notes = run.model.notes;
  const double latitude = run.event.sources.front().location.latitude;
  notes.push_back(run.parameters.flag("ELLIPTICITY")
                      ? fmt::format("Latitudes are geographic: the source's {} degrees are {:.4f} geocentric.",
                                    latitude, latitude_of(run.sources.front().site.direction) / degree)
                      : "Latitudes are used as given, since the planet is a sphere.");
  if (run.parameters.number("SHORTEST_PERIOD") > 0) {
    notes.push_back(fmt::format("{} gives NEX {} by {}.", run.parameters.statement("SHORTEST_PERIOD"), run.mesh.nex_xi,
                                run.mesh.nex_eta));
  }
  if (run.mesh.cutoff_depth > 0)
    notes.push_back(fmt::format("The mesh ends at a depth of {:g} km.", run.mesh.cutoff_depth));
  if (rules.from_file) {
    const TimeFunction& function = rules.from_file->function;
    notes.push_back(fmt::format(
        "The {} itself, not its rate, follows {} from {:g} to {:g} s, and then stays at {:g} times the source's.",
        run.event.is_force ? "force" : "moment", run.parameters.text("SOURCE_TIME_FUNCTION_FILE"), function.begin,
        function.end, function.value(function.end)));
  }
  const bool has_half_duration = !rules.from_file && !run.parameters.flag("STF_IS_UCB_HEAVISIDE") &&
                                 (run.event.is_force || !run.parameters.flag("USE_MONOCHROMATIC_CMT_SOURCE"));
  if (rules.movie_half_duration > 0 && !has_half_duration) {
    notes.emplace_back("HDUR_MOVIE has no effect on this time function.");
  } else if (rules.movie_half_duration > 0) {
    notes.push_back(
        fmt::format("The movie lengthens each half duration h to sqrt(h^2 + ({:.4g} s)^2), in the seismograms too.",
                    rules.movie_half_duration));
  }
  return notes;
}

/// All but the event. It throws only if there is no model to go on with.
RunDirectory read_planet(const std::filesystem::path& path, const Parameters& parameters, const GivenInput& given,
                         Diagnostics& diagnostics) {
  const std::filesystem::path shared = given.shared_directory.value_or(path);
  std::optional<NamedModel> model =
      given.model != nullptr ? *given.model : load_model(model_request(shared, parameters), diagnostics);
  if (!model) diagnostics.throw_errors();
  RunDirectory run{path, parameters, {}, {}, std::move(model).value()};
  run.shared_path = shared;
  run.mesh = mesh_spec(parameters, run.model, diagnostics);
  run.physics = chosen_physics(parameters, run.mesh, run.model.earth);
  return run;
}

void accept_input(RunDirectory& run, const GivenInput& given, const Diagnostics& diagnostics) {
  diagnostics.throw_errors();
  if (run.model.gll && given.model == nullptr)
    run.model.notes.push_back(run.model.gll->fit_to(run.mesh, run.model.earth));
  run.warnings = diagnostics.warnings();
}

}  // namespace

std::string par_file(const std::filesystem::path& directory) {
  const std::string own = file_in(directory, "DATA/Par_file"),
                    of_first_run = file_in(directory, "run0001/DATA/Par_file");
  std::error_code counts_as_missing;
  const auto exists = [&](const std::string& file) { return std::filesystem::exists(file, counts_as_missing); };
  return !exists(own) && exists(of_first_run) ? of_first_run : own;
}

std::string source_file(const std::filesystem::path& directory, const Parameters& parameters) {
  if (!parameters.text("EVENT_FILE").empty()) return file_in(directory, parameters.text("EVENT_FILE"));
  return file_in(directory, parameters.flag("USE_FORCE_POINT_SOURCE") ? "DATA/FORCESOLUTION" : "DATA/CMTSOLUTION");
}

std::string station_file(const std::filesystem::path& directory, const Parameters& parameters) {
  if (has_adjoint_sources(parameters)) return file_in(directory, "DATA/STATIONS_ADJOINT");
  const std::string& own = parameters.text("STATION_FILE");
  return file_in(directory, own.empty() ? "DATA/STATIONS" : own);
}

Parameters read_parameters(const std::filesystem::path& path, const std::vector<std::string>& overrides,
                           Diagnostics& diagnostics, const GivenInput& given) {
  if (!given.has_par_file) return {"", "", overrides, diagnostics};
  const std::string file = par_file(given.shared_directory.value_or(path));
  return {read_text_file(file, longest_par_file), file, overrides, diagnostics};
}

RunDirectory read_run_directory(const std::filesystem::path& path, const std::vector<std::string>& overrides,
                                const GivenInput& given) {
  Diagnostics diagnostics;
  const Parameters parameters = read_parameters(path, overrides, diagnostics, given);
  check_chunks(parameters, diagnostics);
  check_switches(parameters, diagnostics);
  check_movie_keys(parameters, diagnostics);
  check_adjoint_keys(parameters, diagnostics);
  check_job_keys(parameters, diagnostics);
  check_noise_keys(parameters, diagnostics);

  if (!given.has_event) {
    RunDirectory run = read_planet(path, parameters, given, diagnostics);
    accept_input(run, given, diagnostics);
    return run;
  }

  const std::string sources_name = given.sources ? given.sources->name : source_file(path, parameters);
  const std::string stations_name = given.stations ? given.stations->name : station_file(path, parameters);
  const bool is_noise = is_noise_run(parameters);
  Event event;
  PulseRules rules;
  if (!is_noise) {
    event = parse_file(std::bind_front(parse_event, std::cref(parameters)), sources_name, diagnostics, given.sources);
    check_time_function_keys(parameters, event, diagnostics);
    if (const std::string& name = parameters.text("SOURCE_TIME_FUNCTION_FILE"); !name.empty()) {
      rules.from_file =
          parse_file(parse_time_function, file_in(given.shared_directory.value_or(path), name), diagnostics);
    }
  }
  std::vector<Station> stations = parse_file(std::bind_front(parse_inventory, std::cref(parameters), std::cref(event)),
                                             stations_name, diagnostics, given.stations);
  if (stations.empty()) diagnostics.warning({stations_name}, "has no stations");

  RunDirectory run = read_planet(path, parameters, given, diagnostics);
  run.event = std::move(event), run.sources_name = sources_name;
  run.stations = std::move(stations), run.stations_name = stations_name;
  const EarthModel& earth = run.model.earth;
  run.receivers = place_receivers(run, stations_name, diagnostics);
  check_source_depths(run, diagnostics);
  if (!is_noise && run.event.sources.empty()) diagnostics.throw_errors();

  const double step = peer_time_step(parameters, run.mesh, run.model);
  PlacedSources placed;
  if (!is_noise) {
    rules.set_durations(parameters, run.mesh, earth, step);
    placed = place_sources(run.event, parameters, rules, earth);
  }
  run.sources = std::move(placed.sources);
  run.peer_grid = peer_time_grid(parameters, step, placed.lead, diagnostics);
  const int stride = parameters.integer("NTSTEP_BETWEEN_OUTPUT_SAMPLE");
  run.output_grid = {run.peer_grid.start, step * stride, run.peer_grid.samples / stride};
  check_misfit_periods(parameters, run.physics.shortest_period, run.output_grid.interval, diagnostics);
  check_steady_state(run, diagnostics);
  if (is_noise) read_noise_input(run, diagnostics);
  accept_input(run, given, diagnostics);
  run.notes = notes_for_log(run, rules);
  return run;
}

}  // namespace lehmann
