/// CitcomS's keys and files for the mesh.
#include <fmt/format.h>

#include <algorithm>

#include "base/units.hpp"
#include "flow/radial_grid.hpp"
#include "formats/citcoms_input.hpp"
#include "io/text.hpp"

namespace lehmann {
namespace {

constexpr int most_lateral_nodes = 4097, most_radial_nodes = 1025;

/// Under CitcomS's multigrid the levels set the mesh, whatever the node counts say.
int read_cells(const CitcomsKeys& keys, char axis) {
  const int most = axis == 'z' ? most_radial_nodes : most_lateral_nodes;
  const std::string nodes = fmt::format("node{}", axis), unit = fmt::format("mgunit{}", axis);
  const int given = keys.integer(nodes, 9, 3, most);
  if (lower_case(keys.text("Solver")) != "multigrid" || (!keys.has(unit) && !keys.has("levels"))) {
    keys.require(nodes, "the number of nodes along that side of a cap");
    return given - 1;
  }
  const double derived = 1 + std::ldexp(keys.integer(unit, 1, 1, most), keys.integer("levels", 1, 1, 13) - 1) *
                                 keys.integer(fmt::format("nproc{}", axis), 1, 1, most);
  const std::string formula = fmt::format("{} x 2^(levels-1) x nproc{} + 1 = {}", unit, axis, derived);
  if (derived < 3 || derived > most) {
    keys.refuse("levels", "gives " + formula, fmt::format("3 to {} nodes", most));
    return 8;
  }
  if (keys.has(nodes) && given != derived) keys.warn(nodes, "is overruled under Solver=multigrid by " + formula);
  return static_cast<int>(derived) - 1;
}

/// The file has a heading and then lines of `number value` for each axis: only the radius for the whole shell.
std::vector<std::vector<double>> read_coordinate_file(const std::string& path, const std::vector<int>& cells) {
  const std::string text = read_file(path, std::size_t{1} << 22);
  std::vector<std::vector<double>> axes;
  for (const Line& line : split_lines(text)) {
    const std::vector<std::string_view> words = split_words(line.text);
    if (words.empty()) continue;
    if (axes.empty() || !parse_number(words[0])) axes.emplace_back();
    if (!parse_number(words[0])) continue;
    const std::optional<double> value = words.size() > 1 ? parse_number(words[1]) : std::nullopt;
    if (!value || (!axes.back().empty() && *value <= axes.back().back())) {
      throw InputError({path, line.number}, fmt::format("{} is not the next node", in_quotes(trimmed(line.text))),
                       "a node's number and its coordinate, above the one before");
    }
    axes.back().push_back(*value);
  }
  std::vector<std::size_t> found, asked;
  for (const std::vector<double>& axis : axes) found.push_back(axis.size());
  for (const int count : cells) asked.push_back(count + 1);
  if (found != asked) {
    throw InputError(
        {path},
        fmt::format("its lists have {} nodes", found.empty() ? "no" : fmt::format("{}", fmt::join(found, ", "))),
        fmt::format("{}, as the input asks, each list under a heading such as nsd= 1", fmt::join(asked, ", ")));
  }
  return axes;
}

/// Evenly spaced between some nodes, whose numbers count from 1.
std::vector<double> radii_through(const std::vector<double>& numbers, const std::vector<double>& radii) {
  std::vector<double> all{radii.front()};
  for (std::size_t i = 1; i < radii.size(); ++i) {
    const std::vector<double> part =
        flow::regraded({radii[i - 1], radii[i]}, static_cast<int>(numbers[i] - numbers[i - 1]));
    all.insert(all.end(), part.begin() + 1, part.end());
  }
  return all;
}

std::vector<double> read_radii(const CitcomsKeys& keys, int spacing, int cells) {
  const double outer = keys.number("radius_outer", 1, {0, 100, true});
  double inner = keys.number("radius_inner", 0.55, {0, 100, true});
  if (inner >= outer) {
    keys.refuse("radius_inner", "is not below radius_outer", fmt::format("a number above 0 and below {}", outer));
    inner = outer / 2;
  }
  const double nodes = cells + 1;
  std::vector<double> numbers{1, nodes}, radii{inner, outer};
  if (spacing == 2) {  // the share of the thickness and of the nodes at the bottom, then at the top
    const std::vector<double> shares = keys.has("coor_refine") ? keys.numbers("coor_refine", 4, "", 0.2, {0, 1, true})
                                                               : std::vector{0.1, 0.15, 0.1, 0.2};
    numbers = {1, std::floor(nodes * shares[1] + 1e-6), nodes + 1 - std::floor(nodes * shares[3] + 1e-6), nodes};
    radii = {inner, std::lerp(inner, outer, shares[0]), std::lerp(outer, inner, shares[2]), outer};
  } else if (spacing == 3) {
    const int count = keys.integer("r_grid_layers", 2, 2, cells + 1);
    numbers = keys.numbers("nr", count, "r_grid_layers", 1, {1, nodes});
    radii = keys.numbers("rr", count, "r_grid_layers", inner, {inner - 1e-5, outer + 1e-5});
    for (double& number : numbers) number = std::floor(number);
  }
  const auto ascends = [](const std::vector<double>& list) {
    return std::ranges::adjacent_find(list, std::greater_equal()) == list.end();
  };
  if (ascends(numbers) && ascends(radii) && numbers.front() == 1 && numbers.back() == nodes)
    return radii_through(numbers, radii);
  keys.refuse("coor",
              fmt::format("puts the nodes {} at the radii {:.4g}", fmt::join(numbers, ", "), fmt::join(radii, ", ")),
              fmt::format("{} that ascend from node 1 to node {}",
                          spacing == 2 ? "coor_refine with zones" : "nr and rr", nodes));
  return flow::regraded({inner, outer}, cells);
}

std::vector<double> read_angles(const CitcomsKeys& keys, const std::string& name, int cells) {
  const std::string low = name + "_min", high = name + "_max";
  for (const std::string& key : {low, high})
    keys.require(key, "an edge of the region, in radians; nproc_surf=12 is the whole shell");
  return flow::regraded({keys.number(low, 1, {-2 * pi, 4 * pi}), keys.number(high, 2, {-2 * pi, 4 * pi})}, cells);
}

void check_region(const CitcomsKeys& keys, bool is_from_file, std::array<std::vector<double>, 2>& angles) {
  for (int d = 0; d < 2; ++d) {
    const double low = angles[d].front(), high = angles[d].back();
    const int cells = static_cast<int>(angles[d].size()) - 1;
    const bool fits = d == 0 ? low > 0 && high < pi : high - low < 2 * pi + 1e-4;
    if (fits && high > low && (high - low) / cells < 0.8) continue;
    keys.refuse(
        is_from_file ? "coor_file"
        : d == 0     ? "theta_max"
                     : "fi_max",
        fmt::format("gives {} from {} to {} in {} cells", d == 0 ? "colatitudes" : "longitudes", low, high, cells),
        fmt::format("radians that ascend {}, in steps below 0.8",
                    d == 0 ? "between 0 and pi, without the poles" : "by 2 pi at most"));
    angles[d] = flow::regraded({1, 2}, cells);
  }
}

}  // namespace

flow::Domain read_citcoms_domain(const CitcomsKeys& keys) {
  const bool is_global = keys.choice("nproc_surf", 1, {1, 12}) == 12;
  const std::vector<int> cells{read_cells(keys, 'x'), read_cells(keys, 'y'), read_cells(keys, 'z')};
  const int spacing = keys.choice("coor", 0, {0, 1, 2, 3});
  flow::Domain domain{read_radii(keys, spacing, cells[2]), is_global ? std::max(cells[0], cells[1]) : 0};
  if (!is_global) {
    for (int d = 0; d < 2; ++d)
      domain.angles[d] =
          spacing == 1 ? flow::regraded({1, 2}, cells[d]) : read_angles(keys, d == 0 ? "theta" : "fi", cells[d]);
  }
  if (spacing == 1 && keys.require("coor_file", "coor=1 takes the nodes from that file")) {
    try {
      const auto axes = read_coordinate_file(keys.text("coor_file"), is_global ? std::vector{cells[2]} : cells);
      if (axes.back().front() <= 0) throw InputError({keys.text("coor_file")}, "its first radius is not above 0");
      domain.radii = axes.back();
      if (!is_global) domain.angles = {axes[0], axes[1]};
    } catch (const InputError& error) {
      keys.diagnostics().error(error);
    }
  }
  if (!is_global) check_region(keys, spacing == 1, domain.angles);
  return domain;
}

}  // namespace lehmann
