#include "earth/grid_fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/units.hpp"
#include "earth/gaps.hpp"
#include "earth/model_text.hpp"

namespace lehmann {
namespace {

/// Values under our name for what they hold.
using NamedValues = std::map<std::string_view, std::vector<float>>;

/// What a file may hold, with the limits of absolute values. xi is (vsh / vsv)².
constexpr std::array<Quantity, 10> grid_quantities{{{"rho", 0.5, 20, "g/cm³"},
                                                    {"vp", 0.1, 20, "km/s"},
                                                    {"vpv", 0.1, 20, "km/s"},
                                                    {"vph", 0.1, 20, "km/s"},
                                                    {"vs", 0.01, 12, "km/s"},
                                                    {"vsv", 0.01, 12, "km/s"},
                                                    {"vsh", 0.01, 12, "km/s"},
                                                    {"eta", 0.1, 3},
                                                    {"xi", 0.25, 4},
                                                    {"qmu", 1, 1e30}}};

/// A variable of the file that we understand, and the factor that gives its values our units.
struct GridSource {
  const NetcdfVariable* variable = nullptr;
  Quantity quantity;
  bool relative = false;
  std::optional<double> scale;  ///< Nothing if the units are unknown.
};

std::optional<Quantity> quantity_named(std::string_view name) {
  for (const std::string_view suffix : {"_final", "final", "_var", "-var", "var"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  if (name == "density") name = "rho";
  if (name == "qs" || name == "q_mu") name = "qmu";
  const auto* found = std::ranges::find_if(grid_quantities, [=](const Quantity& q) { return q.name == name; });
  return found == grid_quantities.end() ? std::nullopt : std::optional(*found);
}

/// The size of a unit of speed or density. "km/s", "km.s-1" and "kilometers per second" all start with the word that
/// decides.
std::optional<double> size_of_unit(const Quantity& quantity, const std::string& units) {
  const std::string first = units.substr(0, units.find_first_of("/.* _"));
  if (quantity.unit.empty()) return 1;
  if (first == units) return std::nullopt;
  if (quantity.unit == "km/s") return length_unit(first);
  if (first == "kg" || first.starts_with("kilogram")) return !units.contains("dm") ? 1e-3 : 1;
  if (first == "g" || first.starts_with("gram") || first == "mg") return 1;  // Mg/m³, in lower case
  return std::nullopt;
}

std::optional<GridSource> understand(const NetcdfVariable& variable) {
  const std::string units = variable.text("units");
  std::optional<Quantity> quantity = quantity_named(variable.name);
  const bool named_as_change = !quantity && variable.name.starts_with('d');
  if (named_as_change)
    quantity = quantity_named(std::string_view(variable.name).substr(variable.name.starts_with("dln") ? 3 : 1));
  if (!quantity) return std::nullopt;

  const bool in_per_cent = units.starts_with('%') || units.starts_with("percent") || units.starts_with("per cent");
  if (!in_per_cent && !named_as_change) return GridSource{&variable, *quantity, false, size_of_unit(*quantity, units)};
  GridSource change{&variable, {quantity->name, -0.5, 0.5, "as a fraction"}, true};
  if (in_per_cent) change.scale = 0.01;
  if (units == "1" || units == "fraction") change.scale = 1;
  return change;
}

/// A file with both absolute speeds and perturbations says the same twice; the speeds are taken.
std::vector<GridSource> choose_sources(const NetcdfGrid& grid, bool with_q) {
  std::vector<GridSource> sources;
  for (const NetcdfVariable& variable : grid.variables()) {
    const auto source = understand(variable);
    if (source && (with_q || source->quantity.name != "qmu")) sources.push_back(*source);
  }
  const bool absolute =
      std::ranges::any_of(sources, [](const GridSource& s) { return !s.relative && s.quantity.unit == "km/s"; });
  std::erase_if(sources, [=](const GridSource& source) { return source.relative == absolute; });
  if (sources.empty()) {
    grid.fail(fmt::format("has no wave speed among its variables {}", grid.variable_names()),
              "vp, vs, vpv, vph, vsv or vsh, with rho, eta, xi and qmu; or perturbations, such as dvs");
  }
  return sources;
}

/// The values that stand for water, air or no data become NaN in every field. Returns at how many nodes.
std::size_t remove_fluid(NamedValues& fields) {
  const bool has_shear = fields.contains("vs") || fields.contains("vsv") || fields.contains("vsh");
  std::vector<bool> fluid(fields.begin()->second.size());
  for (auto& [name, values] : fields) {
    const double least_solid = name.starts_with("vs") ? 0.01 : name.starts_with("vp") && !has_shear ? 1.55 : -1;
    for (std::size_t node = 0; node < values.size(); ++node) {
      if (values[node] >= 0 && values[node] < least_solid) fluid[node] = true;
      if (values[node] == 0) values[node] = NAN;
    }
  }
  for (auto& [name, values] : fields) {
    for (std::size_t node = 0; node < values.size(); ++node) {
      if (fluid[node]) values[node] = NAN;
    }
  }
  return std::ranges::count(fluid, true);
}

/// Gaps at the top of a column, where there may be air or sea, take the first value below. Others are filled within
/// their level, and an empty level repeats its neighbour. Returns how many gaps there were.
std::size_t fill_volume(const NetcdfGrid& grid, std::vector<float>& values) {
  constexpr double deepest_sea = 12;  // km
  const std::vector<double>& depths = grid.depths().nodes();
  const std::size_t map_size = values.size() / depths.size();
  const std::size_t gaps = std::ranges::count_if(values, [](float value) { return std::isnan(value); });
  const auto level = [&](std::size_t i) { return std::span(values).subspan(i * map_size, map_size); };

  for (std::size_t node = 0; node < map_size; ++node) {
    std::size_t first = 0;
    while (first + 1 < depths.size() && depths[first] <= deepest_sea && std::isnan(level(first)[node])) ++first;
    for (std::size_t i = 0; i < first; ++i) level(i)[node] = level(first)[node];
  }
  for (std::size_t i = 0; i < depths.size(); ++i) {
    fill_gaps(grid.map(), level(i));
    if (i > 0 && std::isnan(level(i)[0])) std::copy_n(level(i - 1).begin(), map_size, level(i).begin());
  }
  for (std::size_t i = depths.size() - 1; i > 0; --i) {
    if (std::isnan(level(i - 1)[0])) std::copy_n(level(i).begin(), map_size, level(i - 1).begin());
  }
  return gaps;
}

NamedValues read_values(const NetcdfGrid& grid, const std::vector<GridSource>& sources,
                        std::vector<std::string>& notes) {
  NamedValues fields;
  for (const GridSource& source : sources) {
    if (!source.scale) {
      grid.fail(fmt::format("{} has the units \"{}\"", source.variable->name, source.variable->text("units")),
                source.relative ? "%, or 1 for fractions" : "km/s or m/s; g/cm3 or kg/m3; % for perturbations");
    }
    const auto scale = static_cast<float>(*source.scale);
    const auto [entry, is_new] = fields.emplace(source.quantity.name, grid.read(*source.variable));
    if (!is_new)
      grid.fail(fmt::format("{} is a second variable for {}", source.variable->name, source.quantity.name), "one");
    for (float& value : entry->second) value *= scale;
  }
  if (const std::size_t fluid = sources.front().relative ? 0 : remove_fluid(fields); fluid > 0) {
    notes.push_back(fmt::format("{} nodes of water or air count as gaps", fluid));
  }
  for (const GridSource& source : sources) {
    const auto [name, least, most, unit] = source.quantity;
    std::vector<float>& values = fields[name];
    for (std::size_t node = 0; node < values.size(); ++node) {
      if (values[node] < static_cast<float>(least) || values[node] > static_cast<float>(most)) {
        grid.fail(
            fmt::format("{} = {:g} {} is out of range", source.variable->name, values[node], grid.describe(node)),
            fmt::format("{:g} to {:g} {} (are the units right, and missing values declared?)", least, most, unit));
      }
    }
    const std::size_t gaps = fill_volume(grid, values);
    if (gaps == values.size()) grid.fail(fmt::format("{} has no values", source.variable->name));
    if (gaps > 0)
      notes.push_back(fmt::format("{} gaps in {} are filled from their neighbours", gaps, source.variable->name));
  }
  return fields;
}

/// Leaves either a vertical and a horizontal speed, or one isotropic speed, or none.
void settle_speeds(NamedValues& fields, std::string_view isotropic, std::string_view vertical,
                   std::string_view horizontal) {
  if (fields.contains(vertical) && fields.contains(horizontal)) {
    fields.erase(isotropic);
    return;
  }
  for (const std::string_view lone : {vertical, horizontal}) {
    if (auto entry = fields.extract(lone)) fields.emplace(isotropic, std::move(entry.mapped()));
  }
}

/// With vs² = (2 vsv² + vsh²) / 3. For small changes, d ln vsv = d ln vs - d ln xi / 6 and d ln vsh = d ln vs + d ln xi
/// / 3.
void split_by_xi(NamedValues& fields, bool relative) {
  const auto xi = fields.extract("xi");
  if (!xi || !fields.contains("vs")) return;
  std::vector<float>& vsv = fields["vsv"];
  std::vector<float>& vsh = fields["vsh"];
  vsv = vsh = std::move(fields.extract("vs").mapped());
  for (std::size_t node = 0; node < vsv.size(); ++node) {
    const float x = xi.mapped()[node], vs = vsv[node];
    vsv[node] = relative ? vs - x / 6 : vs * std::sqrt(3 / (2 + x));
    vsh[node] = relative ? vs + x / 3 : vsv[node] * std::sqrt(x);
  }
}

const std::vector<float>* either(const NamedValues& fields, std::string_view first, std::string_view second) {
  return fields.contains(first) ? &fields.at(first) : fields.contains(second) ? &fields.at(second) : nullptr;
}

/// From the highest power down.
double polynomial(std::initializer_list<double> coefficients, double x) {
  return std::accumulate(coefficients.begin(), coefficients.end(), 0.0,
                         [x](double sum, double c) { return sum * x + c; });
}

/// Adds what an absolute model lacks. The fits of Brocher (2005), Bull. Seismol. Soc. Am. 95, 2081-2092, serve down to
/// 220 km. They fail at the speeds below, where the reference model gives vp / vs and the density.
void complete_fields(const NetcdfGrid& grid, const RadialModel& reference, NamedValues& fields,
                     std::vector<std::string>& notes) {
  const std::vector<double>& depths = grid.depths().nodes();
  const auto derive = [&](std::string_view name, const std::vector<float>& given, auto shallow, auto deep) {
    std::vector<float> values(given.size());
    const std::size_t map_size = given.size() / depths.size();
    for (std::size_t level = 0; level < depths.size(); ++level) {
      const Material m = reference.at(std::max(reference.radius() - depths[level], reference.core_radius() + metre));
      for (std::size_t node = level * map_size; node < (level + 1) * map_size; ++node) {
        values[node] = static_cast<float>(depths[level] < 220 ? shallow(given[node]) : deep(given[node], m));
      }
    }
    fields[name] = std::move(values);
    notes.push_back(fmt::format("The file has no {}: it follows Brocher (2005) above 220 km, and {} below", name,
                                reference.name()));
  };
  if (either(fields, "vp", "vpv") == nullptr) {
    derive(
        "vp", *either(fields, "vs", "vsv"),
        [](double vs) { return polynomial({-0.0251, 0.2683, -0.8206, 2.0947, 0.9409}, vs); },
        [](double vs, const Material& m) { return vs * m.vpv / m.vsv; });
  }
  const std::vector<float>& p_speeds = *either(fields, "vp", "vpv");
  if (either(fields, "vs", "vsv") == nullptr) {
    derive(
        "vs", p_speeds, [](double vp) { return polynomial({0.0064, -0.1238, 0.7949, -1.2344, 0.7858}, vp); },
        [](double vp, const Material& m) { return vp * m.vsv / m.vpv; });
  }
  if (!fields.contains("rho")) {
    derive(
        "rho", p_speeds, [](double vp) { return polynomial({0.000106, -0.0043, 0.0671, -0.4721, 1.6612, 0}, vp); },
        [](double /*vp*/, const Material& m) { return m.density; });
  }
}

void check_bulk_modulus(const NetcdfGrid& grid, const std::vector<float>& vp, const std::vector<float>& vs) {
  for (std::size_t node = 0; node < vp.size(); ++node) {
    if (4 * vs[node] * vs[node] < 3 * vp[node] * vp[node]) continue;
    grid.fail(fmt::format("vp = {:g} and vs = {:g} km/s {} give no positive bulk modulus", vp[node], vs[node],
                          grid.describe(node)),
              "vs below 0.866 vp");
  }
}

}  // namespace

GridFields read_grid_fields(const NetcdfGrid& grid, const RadialModel& reference, bool with_q) {
  const std::vector<GridSource> sources = choose_sources(grid, with_q);
  GridFields found{.relative = sources.front().relative};
  std::string names;
  for (const GridSource& source : sources) names += (names.empty() ? "" : ", ") + source.variable->name;
  found.notes.push_back(fmt::format("{} {} on {} latitudes, {} longitudes and {} depths",
                                    found.relative ? "Perturbations" : "Absolute", names, grid.map().rows(),
                                    grid.map().columns(), grid.depths().size()));

  NamedValues fields = read_values(grid, sources, found.notes);
  settle_speeds(fields, "vp", "vpv", "vph");
  settle_speeds(fields, "vs", "vsv", "vsh");
  split_by_xi(fields, found.relative);
  found.anisotropic = fields.contains("vpv") || fields.contains("vsv") || fields.contains("eta");
  if (!found.relative) {
    complete_fields(grid, reference, fields, found.notes);
    check_bulk_modulus(grid, *either(fields, "vp", "vpv"), *either(fields, "vs", "vsv"));
    check_bulk_modulus(grid, *either(fields, "vp", "vph"), *either(fields, "vs", "vsh"));
  }

  static const std::map<std::string_view, std::vector<double Material::*>> members{
      {"rho", {&Material::density}},
      {"vp", {&Material::vpv, &Material::vph}},
      {"vpv", {&Material::vpv}},
      {"vph", {&Material::vph}},
      {"vs", {&Material::vsv, &Material::vsh}},
      {"vsv", {&Material::vsv}},
      {"vsh", {&Material::vsh}},
      {"eta", {&Material::eta}},
      {"qmu", {&Material::q_mu}}};
  for (auto& [name, values] : fields) found.fields.push_back({members.at(name), std::move(values)});
  return found;
}

}  // namespace lehmann
