#include "formats/citcoms_input.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "flow/surface_grid.hpp"
#include "io/text.hpp"

namespace lehmann {
namespace {

constexpr std::string_view checkpoint_ending = ".h5";

std::string checkpoint_start(const std::string& name) { return name + ".chkpt."; }

void refuse_other_problems(const CitcomsKeys& keys) {
  constexpr std::array<std::array<const char*, 2>, 3> fixed{
      {{"Problem", "convection"}, {"Geometry", "sphere"}, {"Viscosity", "system"}}};
  for (const auto& [key, word] : fixed) {
    if (lower_case(keys.text(key, word)) != word) keys.refuse(key, "is not supported", word);
  }
  for (const char* key : {"ADV", "reference_state", "sdepv_rheol"}) static_cast<void>(keys.choice(key, 1, {1}));
}

flow::Scales read_scales(const CitcomsKeys& keys) {
  flow::Scales scales;
  for (const auto& [key, value] : {std::pair{"radius", &scales.radius},
                                   {"gravacc", &scales.gravity},
                                   {"refvisc", &scales.viscosity},
                                   {"thermdiff", &scales.diffusivity},
                                   {"density", &scales.density},
                                   {"density_below", &scales.density_below}}) {
    *value = keys.number(key, *value, CitcomsKeys::positive);
  }
  scales.density_above = keys.number("density_above", scales.density_above, CitcomsKeys::not_negative);
  if (scales.density <= scales.density_above || scales.density >= scales.density_below) {
    keys.refuse("density", "leaves a boundary without a stable jump in density",
                fmt::format("a value between density_above={} and density_below={}", scales.density_above,
                            scales.density_below));
  }
  return scales;
}

void read_solver(const CitcomsKeys& keys, flow::Problem& problem) {
  // Our estimate of the error is asked for a tenth of `accuracy`, and a pass of CitcomS's costs several cycles.
  const double accuracy = keys.number("accuracy", 1e-4, {0, 1, true});
  if (accuracy < flow::finest_tolerance)
    keys.warn("accuracy", fmt::format("is beyond single precision: solves end at {}", flow::finest_tolerance));
  problem.tolerance = accuracy / 10;
  problem.most_iterations = 5 * std::min(keys.integer("piterations", 100, 1), 10'000);
  problem.stress_tolerance = std::max(keys.number("sdepv_misfit", 1e-3, {0, 1, true}), flow::finest_tolerance);
  problem.tolerance =
      std::min(problem.tolerance, keys.flag("SDEPV") || keys.flag("PDEPV") ? problem.stress_tolerance / 10 : 1);
  problem.courant = keys.number("finetunedt", 0.9, {0, 10, true});
  problem.fixed_step = keys.number("fixed_timestep", 0, {0, 1});
}

/// One folder serves all ranks.
std::filesystem::path read_folder(const CitcomsKeys& keys, const std::string& key,
                                  const std::filesystem::path& otherwise) {
  if (keys.text(key).empty()) return otherwise;
  std::filesystem::path folder;
  for (const std::filesystem::path& part : std::filesystem::path(keys.text(key))) {
    if (part != "%RANK" && part != "%HOSTNAME") folder /= part;
  }
  return folder.empty() ? "." : folder;
}

std::string read_name(const CitcomsKeys& keys, const std::string& key, const std::string& otherwise) {
  const std::string name = keys.text(key);
  if (name.contains('/')) keys.refuse(key, "has a folder in it", "a name; datadir takes the folder");
  return name.empty() ? otherwise : name;
}

std::optional<std::filesystem::path> find_restart(const CitcomsKeys& keys, const FlowInput& input) {
  if (!keys.flag("restart")) return std::nullopt;
  const FlowInput old{.folder = read_folder(keys, "datadir_old", input.folder),
                      .name = read_name(keys, "datafile_old", input.name)};
  if (keys.has("solution_cycles_init")) return old.checkpoint(keys.integer("solution_cycles_init", 0, 0));
  const std::string start = checkpoint_start(old.name);
  double latest = -1;
  std::error_code found_nothing;
  for (const auto& entry : std::filesystem::directory_iterator(old.folder, found_nothing)) {
    const std::string stem = entry.path().stem().string();
    if (entry.path().extension() != checkpoint_ending || !stem.starts_with(start)) continue;
    const double step = parse_number(std::string_view(stem).substr(start.size())).value_or(-1);
    if (step < 1e9) latest = std::max(latest, step);
  }
  if (latest < 0) {
    keys.refuse("restart",
                fmt::format("finds no checkpoint {}STEP{}", (old.folder / start).string(), checkpoint_ending),
                "datadir_old and datafile_old of an earlier run of Lehmann");
    return std::nullopt;
  }
  return old.checkpoint(static_cast<int>(latest));
}

void read_output(const CitcomsKeys& keys, FlowInput& input) {
  input.folder = read_folder(keys, "datadir", ".");
  input.name = read_name(keys, "datafile", "flow");
  input.output_spacing = keys.integer("storage_spacing", 10, 1);
  input.checkpoint_spacing = keys.integer("checkpointFrequency", 100, 1);
  input.writes_fields = keys.flag("write_fields", true);
  input.writes_earth_model = keys.flag("write_earth_model");
  input.density_per_speed = keys.number("density_per_vs", input.density_per_speed, CitcomsKeys::positive);
  input.self_gravitates = keys.flag("self_gravitation");
  // Four nodes to a wavelength around the equator.
  const int resolved = 2 * flow::SurfaceGrid::cell_counts(input.problem.domain)[0];
  input.geoid_degree = keys.integer("output_ll_max", std::min(resolved, 20), 0, 512);
  if (input.problem.domain.is_global() && input.geoid_degree > resolved)
    keys.warn("output_ll_max", fmt::format("is beyond degree {}, the last that this mesh resolves", resolved));
}

}  // namespace

double unit_of_time(const flow::Scales& scales) {
  return scales.radius * scales.radius / scales.diffusivity / (1e6 * 365.25 * 86400);
}

std::filesystem::path FlowInput::checkpoint(int step) const {
  return folder / fmt::format("{}{}{}", checkpoint_start(name), step, checkpoint_ending);
}

FlowInput read_citcoms_input(std::string_view text, const std::string& file, const std::vector<std::string>& overrides,
                             Diagnostics& diagnostics) {
  const CitcomsKeys keys(text, file, overrides, diagnostics);
  refuse_other_problems(keys);
  FlowInput input{.scales = read_scales(keys)};
  flow::Problem& problem = input.problem;
  problem.domain = read_citcoms_domain(keys);
  keys.require("rayleigh", "the Rayleigh number, on the planet's radius");
  problem.rayleigh = keys.number("rayleigh", 1, {-1e15, 1e15});
  problem.heating = keys.number("Q0", 0, {-1e15, 1e15});
  problem.diffusivity = keys.number("inputdiffusivity", 1, {0, 1e3, true});
  problem.rheology = read_citcoms_rheology(keys, problem.domain);
  read_citcoms_boundaries(keys, input.scales, problem);
  read_solver(keys, problem);

  const int most = std::min(keys.integer("maxstep", 1000, 0), keys.integer("maxtotstep", 1'000'000, 0));
  input.last_step = keys.flag("stokes_flow_only") ? 0 : std::max(most, keys.integer("minstep", std::min(most, 1), 0));
  input.wall_limit = keys.number("cpu_limits_in_seconds", flow::unlimited, CitcomsKeys::positive);
  read_output(keys, input);
  input.restart = find_restart(keys, input);
  if (!input.restart || !problem.rheology.follows_temperature) read_citcoms_temperature(keys, input.scales, problem);
  return input;
}

}  // namespace lehmann
