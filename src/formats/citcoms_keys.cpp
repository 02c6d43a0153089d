#include "formats/citcoms_keys.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/spelling.hpp"
#include "io/text.hpp"

namespace lehmann {
namespace {

/// Keys that can change a run.
constexpr std::string_view heeded_citcoms_keys = R"(
    nproc_surf nprocx nprocy nprocz nodex nodey nodez mgunitx mgunity mgunitz levels Solver radius_inner radius_outer
    theta_min theta_max fi_min fi_max coor coor_file coor_refine r_grid_layers rr nr rayleigh Q0 inputdiffusivity
    topvbc botvbc topvbxval topvbyval botvbxval botvbyval file_vbcs vel_bound_file start_age toptbc bottbc toptbcval
    bottbcval tic_method num_perturbations perturbl perturbm perturbmag perturblayer half_space_age mantle_temp
    blob_center blob_radius blob_dT restart solution_cycles_init datadir_old datafile_old num_mat z_layer z_lith z_410
    z_lmantle TDEPV VISC_UPDATE rheol visc0 viscE viscT viscZ viscTe VMIN VMAX visc_min visc_max SDEPV sdepv_expt
    sdepv_misfit PDEPV pdepv_a pdepv_b pdepv_y pdepv_eff pdepv_offset accuracy piterations stokes_flow_only minstep
    maxstep maxtotstep finetunedt fixed_timestep cpu_limits_in_seconds datadir datafile storage_spacing
    checkpointFrequency output_ll_max self_gravitation radius density density_above density_below gravacc thermdiff
    refvisc earth_model earth_model_file earth_directory earth_top_depth density_per_vs write_earth_model write_fields
    Problem Geometry Viscosity ADV reference_state sdepv_rheol)";

/// Those that tune CitcomS's own method or files, or that only count beside one that is refused.
constexpr std::string_view idle_citcoms_keys = R"(
    solver node_assemble verbose VERBOSE DESCRIBE BEGINNER see_convergence copy_input_file mg_cycle down_heavy up_heavy
    vhighstep vlowstep max_mg_cycles precond aug_lagr aug_number uzawa compress_iter_maxstep inner_accuracy_scale
    force_iteration check_continuity_convergence check_pressure_convergence only_check_vel_convergence
    visc_smooth_method remove_rigid_rotation inner_remove_rigid_rotation remove_angular_momentum remove_hor_buoy_avg
    use_cbf_topo precise_strain_rate adv_gamma adv_sub_iterations monitor_max_T T_interior_max_for_exit output_format
    output_optional vtk_format gzdir_vtkio gzdir_rnr write_q_files cb_block_size cb_buffer_size sieve_buf_size
    output_alignment output_alignment_threshold cache_mdc_nelmts cache_rdcc_nelmts cache_rdcc_nbytes thermexp cp surfaceT
    adiabaticT0 z_cmb reset_startage zero_elapsed_time refstate_file mineral_physics_model mat_file lith_age_file
    lith_age_time lith_age_depth depth_bound_adj width_bound_adj temp_bound_file toplayerbc_r toptbcval_pole clapeyron410
    clapeyron670 clapeyroncmb transT410 transT670 transTcmb width410 width670 widthcmb tracer_ic_method tracer_file
    tracers_per_element tracer_flavors ic_method_for_flavors z_interface itracer_warnings chemical_buoyancy buoy_type
    buoyancy_ratio reset_initial_composition regular_grid_deltheta regular_grid_delphi Q0_enriched cdepv_ff lv_min_radius
    lv_max_radius lv_channel_thickness lv_reduction visc_layer_file T_sol0 ET_red sdepv_trns sdepv_start_from_newtonian)";

/// Physics that Lehmann lacks, and the keys that ask for it unless they are off or zero.
constexpr std::array<std::array<std::string_view, 2>, 13> lacking_physics{{
    {"tracers or composition", "tracer tracer_enriched CDEPV"},
    {"compressible flow", "dissipation_number gruneisen"},
    {"a phase change", "Ra_410 Ra_670 Ra_cmb"},
    {"a free surface", "pseudo_free_surf"},
    {"other conditions at a boundary", "side_sbcs file_tbcs toptbc_pole toplayerbc blob_bc_persist"},
    {"an imposed lithosphere", "lith_age temperature_bound_adj"},
    {"viscosity from a file", "mat_control visc_layer_control"},
    {"another law of viscosity",
     "allow_anisotropic_viscosity visc_adjust_N0 low_visc_channel low_visc_wedge use_ne_visc_smooth"},
    {"another law of yielding", "strain_dep_plasticity psrw higher_cont_yield p_stress_state_dependent"},
    {"input from GMT grids", "ggrd_tinit ggrd_mat_control ggrd_rayleigh_control ggrd_vtop_control ggrd_age_control"},
    {"an ellipsoid", "ellipticity rotation_m"},
    {"a filter on the temperature", "filter_temp"},
    {"the processing of an earlier run", "post_p"},
}};

void add_words(std::string_view text, std::vector<std::string>& words) {
  for (const Line& line : split_lines(text)) {
    for (const std::string_view word : split_words(line.text)) words.emplace_back(word);
  }
}

const std::vector<std::string>& known_citcoms_keys() {
  static const std::vector<std::string> known = [] {
    std::vector<std::string> words;
    add_words(heeded_citcoms_keys, words);
    for (const auto& [physics, keys] : lacking_physics) add_words(keys, words);
    add_words(idle_citcoms_keys, words);
    return words;
  }();
  return known;
}

bool is_citcoms_key(std::string_view word) { return std::ranges::count(known_citcoms_keys(), word) > 0; }

std::vector<std::string_view> comma_parts(std::string_view list) {
  std::vector<std::string_view> parts;
  while (!list.empty()) {
    parts.push_back(trimmed(list.substr(0, list.find(','))));
    list.remove_prefix(std::min(list.find(','), list.size() - 1) + 1);
  }
  return parts;
}

std::string range_text(CitcomsKeys::Range range) {
  if (range.most < 1e30) {
    return fmt::format("a number {} {} {} {}", range.excludes_least ? "above" : "from", range.least,
                       range.excludes_least ? "and up to" : "to", range.most);
  }
  return fmt::format("a number {} {}", range.excludes_least ? "above" : "of at least", range.least);
}

}  // namespace

CitcomsKeys::CitcomsKeys(std::string_view text, std::string file, const std::vector<std::string>& overrides,
                         Diagnostics& diagnostics)
    : file_(std::move(file)), diagnostics_(diagnostics) {
  for (const Line& line : split_lines(text)) read_line(line.text, {file_, line.number});
  for (const std::string_view statement : overrides) {
    const std::size_t sign = statement.find('=');
    const std::string key(trimmed(statement.substr(0, sign)));
    if (sign == std::string_view::npos) {
      diagnostics.error({"--set"}, fmt::format("{} has no value", in_quotes(statement)), "KEY=VALUE");
    } else if (!is_citcoms_key(key)) {
      diagnostics.error({"--set"},
                        fmt::format("{} is not a key{}", in_quotes(key), suggestion(key, known_citcoms_keys())));
    } else {
      items_[key] = {std::string(unquoted(trimmed(statement.substr(sign + 1)))), {"--set"}};
    }
  }
  for (const auto& [physics, keys] : lacking_physics) {
    for (const std::string_view key : split_words(keys)) {
      if (flag(std::string(key)))
        refuse(std::string(key), fmt::format("asks for {}, which is not supported", physics), "off or 0");
    }
  }
}

// An item ends at a blank outside quotes. One that starts with # ends the line, and so does a semicolon, as in
// CitcomS's own examples.
void CitcomsKeys::read_line(std::string_view line, const Place& place) {
  while (!(line = trimmed(line)).empty() && line.front() != '#' && line.front() != ';') {
    std::size_t end = 0;
    for (char quote = 0; end < line.size() && (quote != 0 || (line[end] != ' ' && line[end] != '\t')); ++end) {
      const bool opens = (line[end] == '"' || line[end] == '\'') && end > 0 && line[end - 1] == '=';
      quote = line[end] == quote ? '\0' : quote == 0 && opens ? line[end] : quote;
    }
    const std::string_view item = line.substr(0, end);
    line = trimmed(line.substr(end));
    const std::size_t sign = item.find('=');
    const std::string key(item.substr(0, sign));
    if (sign != std::string_view::npos && sign > 0) {
      check_spelling(key, place);
      items_[key] = {std::string(unquoted(item.substr(sign + 1))), place};
    } else if (line.starts_with('=') && is_citcoms_key(key)) {
      diagnostics_.error(place,
                         fmt::format("there is a blank between {} and its =, so CitcomS would pass it over", key),
                         key + "=VALUE");
    }
  }
}

void CitcomsKeys::check_spelling(const std::string& key, const Place& place) const {
  if (is_citcoms_key(key)) return;
  const std::string remark = fmt::format("{} is not a key{}", in_quotes(key), suggestion(key, known_citcoms_keys()));
  const auto differs_by_case = [&](const std::string& known) { return lower_case(known) == lower_case(key); };
  if (std::ranges::any_of(known_citcoms_keys(), differs_by_case)) {
    diagnostics_.error(place, remark, "keys in the letter case of CitcomS's manual");
  } else {
    diagnostics_.warning(place, remark);
  }
}

std::string CitcomsKeys::text(const std::string& key, const std::string& otherwise) const {
  if (!is_citcoms_key(key)) throw std::logic_error(key + " is missing from the lists of CitcomS's keys");
  return has(key) ? items_.at(key).value : otherwise;
}

bool CitcomsKeys::flag(const std::string& key, bool otherwise) const {
  const std::string word = lower_case(text(key, otherwise ? "on" : "off"));
  if (word == "on" || word == "off") return word == "on";
  const std::optional<double> value = parse_number(word);
  if (!value) refuse(key, "is not a switch", "on, off, 1 or 0");
  return value ? *value != 0 : otherwise;
}

double CitcomsKeys::checked(const std::string& key, std::string_view word, double otherwise, Range range) const {
  const std::optional<double> value = parse_number(word);
  if (value && *value >= range.least && *value <= range.most && !(range.excludes_least && *value == range.least))
    return *value;
  refuse(key, value ? "is out of range" : "is not a number", range_text(range));
  return otherwise;
}

double CitcomsKeys::number(const std::string& key, double otherwise, Range range) const {
  const std::string word = text(key);
  return has(key) ? checked(key, word, otherwise, range) : otherwise;
}

int CitcomsKeys::integer(const std::string& key, int otherwise, int least, int most) const {
  const double value = number(key, otherwise, {static_cast<double>(least), static_cast<double>(most)});
  if (value == std::floor(value)) return static_cast<int>(value);
  refuse(key, "is not a whole number", fmt::format("one from {} to {}", least, most));
  return otherwise;
}

int CitcomsKeys::choice(const std::string& key, int otherwise, std::initializer_list<int> allowed) const {
  const std::string word = lower_case(text(key, std::to_string(otherwise)));
  const std::optional<double> value = word == "on" ? 1 : word == "off" ? 0 : parse_number(word);
  if (value && std::ranges::count(allowed, *value) > 0) return static_cast<int>(*value);
  refuse(key, "is not supported", fmt::format("{}", fmt::join(allowed, ", ")));
  return otherwise;
}

int CitcomsKeys::length(const std::string& key) const {
  const std::string list = text(key);
  return static_cast<int>(comma_parts(list).size());
}

std::vector<double> CitcomsKeys::numbers(const std::string& key, int count, std::string_view counter, double otherwise,
                                         Range range) const {
  std::vector<double> values(count, otherwise);
  const std::string list = text(key);
  const std::vector<std::string_view> parts = comma_parts(list);
  if (has(key) && parts.size() < values.size()) {
    refuse(key, fmt::format("has too few values{}{}", counter.empty() ? "" : " for ", counter),
           fmt::format("{} numbers, with commas and no blanks between them", count));
  } else if (has(key)) {
    for (int i = 0; i < count; ++i) values[i] = checked(key, parts[i], otherwise, range);
  }
  return values;
}

bool CitcomsKeys::require(const std::string& key, std::string_view meaning) const {
  if (!has(key)) diagnostics_.error({file_}, fmt::format("{} is missing: {}", key, meaning));
  return has(key);
}

void CitcomsKeys::refuse(const std::string& key, const std::string& reason, const std::string& allowed) const {
  const std::string statement = has(key) ? fmt::format("{}={}", key, in_quotes(text(key))) : "the default " + key;
  diagnostics_.error(place(key), fmt::format("{} {}", statement, reason), allowed);
}

void CitcomsKeys::warn(const std::string& key, const std::string& remark) const {
  diagnostics_.warning(place(key), fmt::format("{}={} {}", key, in_quotes(text(key)), remark));
}

Place CitcomsKeys::place(const std::string& key) const { return has(key) ? items_.at(key).place : Place{file_}; }

}  // namespace lehmann
