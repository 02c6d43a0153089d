#include "earth/radial_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>

#include "base/units.hpp"

namespace lehmann {
namespace {

constexpr double most_radius = 1e5;  // km: Jupiter fits
constexpr int most_nodes = 1'000'000;
constexpr std::size_t most_shells = 200;
constexpr Quantity quality_factor{"Q", 0, 1e30};

struct RadialNode {
  double radius = 0;
  Material material;
  Place place;
};

/// How many words a line has if all are numbers; else 0.
std::size_t count_numbers(std::string_view line) {
  const auto words = split_words(line);
  return std::ranges::all_of(words, [](auto w) { return parse_number(w).has_value(); }) ? words.size() : 0;
}

/// Reads this line and all that follow with `read_row`, and reports their errors together.
void read_rows(ModelText& text, const std::function<void()>& read_row) {
  Diagnostics diagnostics;
  int rows = 0;
  do {
    if (++rows > most_nodes) text.fail("the table is too long", fmt::format("at most {} rows", most_nodes));
    try {
      read_row();
    } catch (const InputError& error) {
      diagnostics.error(error);
    }
  } while (text.next_line());
  diagnostics.throw_errors();
}

/// Rows of depth, vp, vs, density and perhaps Qp and Qs, from the surface down; a word alone names a discontinuity.
std::vector<RadialNode> read_named_discontinuities(ModelText& text) {
  std::vector<RadialNode> nodes;
  const std::size_t columns = split_words(text.rest()).size();
  read_rows(text, [&] {
    const std::size_t words = split_words(text.rest()).size();
    if (words == 1 && std::isalpha(static_cast<unsigned char>(text.rest().front())) != 0) return;
    if (words != columns) {
      text.fail(fmt::format("the row has {} columns, but the first has {}", words, columns),
                "depth, vp, vs, density and, in every row or none, Qp and Qs");
    }
    const double depth = text.number({"depth", 0, most_radius, "km"});
    Material m;
    m.vpv = m.vph = text.number({"vp", 0.01, 100, "km/s"});
    m.vsv = m.vsh = text.number({"vs", 0, 100, "km/s"});
    m.density = text.number({"density", 0.01, 100, "g/cm³"});
    if (columns == 6) {
      text.number(quality_factor);
      m.q_mu = text.number(quality_factor);
    }
    nodes.push_back({-depth, m, text.place()});
  });
  if (nodes.front().radius != 0) {
    throw InputError(nodes.front().place, fmt::format("the table starts at depth {} km", -nodes.front().radius), "0");
  }
  std::ranges::reverse(nodes);
  const double planet_radius = -nodes.front().radius;
  for (RadialNode& node : nodes) node.radius += planet_radius;
  return nodes;
}

/// Moves speeds that hold at another period to 1 s: mu grows by 2 ln(period / 1 s) / (pi Q), and kappa stays.
/// Liu, Anderson & Kanamori (1976), Geophys. J. R. Astron. Soc. 47, 41-58.
void move_to_one_hertz(Material& m, double period) {
  if (m.q_mu == 0) return;
  const double growth = std::max(2 * std::log(period) / (pi * m.q_mu), -0.5);
  for (auto [vp, vs] : {std::pair{&m.vpv, &m.vsv}, std::pair{&m.vph, &m.vsh}}) {
    *vp = std::sqrt(std::max(*vp * *vp + 4 * growth * *vs * *vs / 3, 0.0));
    *vs *= std::sqrt(1 + growth);
  }
}

/// Two lines of settings, then rows of radius, density, vpv, vsv, Qkappa, Qmu, vph, vsh and eta in SI units, from the
/// centre up.
std::vector<RadialNode> read_card(ModelText& text, std::vector<std::string>& notes) {
  const bool anisotropic = text.whole_number({"the flag for anisotropy", 0, 1}) == 1;
  const double period = text.number({"the reference period", -1e6, 1e6, "s"});
  if (text.number({"the flag for a table", 0, 1}) != 1) text.fail("the card holds polynomials", "a table (flag 1)");
  text.expect_line("the number of rows");
  const Place count_place = text.place();
  const int count = text.whole_number({"the number of rows", 2, most_nodes});
  text.expect_line("the first row");

  std::vector<RadialNode> nodes;
  read_rows(text, [&] {
    const auto speed = [&](std::string_view name, double least) {
      return metre * text.number({name, least, 1e5, "m/s"});
    };
    const double radius = metre * text.number({"radius", 0, most_radius / metre, "m"});
    Material m;
    m.density = 1e-3 * text.number({"density", 100, 1e5, "kg/m³"});
    m.vpv = m.vph = speed("vpv", 100);
    m.vsv = m.vsh = speed("vsv", 0);
    text.number(quality_factor);
    m.q_mu = text.number(quality_factor);
    if (anisotropic) {
      m.vph = speed("vph", 100);
      m.vsh = speed("vsh", 0);
      m.eta = text.number({"eta", 0.1, 3});
    }
    if (period > 0 && period != 1) move_to_one_hertz(m, period);
    nodes.push_back({radius, m, text.place()});
  });
  if (std::ssize(nodes) != count) {
    throw InputError(count_place, fmt::format("{} rows are announced, but {} follow", count, nodes.size()));
  }
  if (nodes.front().radius != 0) {
    throw InputError(nodes.front().place, fmt::format("the table starts at radius {} km", nodes.front().radius), "0");
  }
  if (period > 0 && period != 1) notes.push_back(fmt::format("Speeds are moved from a period of {} s to 1 s", period));
  return nodes;
}

bool is_fluid_node(const RadialNode& node) { return node.material.vsv == 0; }

void check_nodes(const std::vector<RadialNode>& nodes) {
  Diagnostics diagnostics;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const auto& [radius, m, place] = nodes[i];
    if (4 * m.vsv * m.vsv >= 3 * m.vpv * m.vpv || 4 * m.vsh * m.vsh >= 3 * m.vph * m.vph) {
      diagnostics.error(place, fmt::format("vp = {:g} and vs = {:g} km/s give no positive bulk modulus", m.vpv, m.vsv),
                        "vs below 0.866 vp (are the columns swapped?)");
    }
    if ((m.vsv == 0) != (m.vsh == 0))
      diagnostics.error(place, "only one of vsv and vsh is 0", "both in a fluid, neither in a solid");
    if (m.vsv > 0 && m.q_mu > 0 && m.q_mu < 1)
      diagnostics.error(place, fmt::format("Q = {} is too low", m.q_mu), "1 or more, or 0 for no loss (is it 1/Q?)");
    if (i == 0) continue;
    const RadialNode& below = nodes[i - 1];
    if (radius < below.radius) {
      diagnostics.error(place, fmt::format("this row and that of line {} are out of order", below.place.line),
                        "depths that grow in a .nd file; radii that grow in a card");
    } else if (radius > below.radius && is_fluid_node(nodes[i]) != is_fluid_node(below)) {
      diagnostics.error(place,
                        fmt::format("fluid and solid meet between this row and that of line {}", below.place.line),
                        "two rows at the same radius, one for each side");
    }
  }
  diagnostics.throw_errors();
}

/// Tables also repeat a radius at a mere kink, with values that differ by their rounding.
bool is_jump(const Material& a, const Material& b) {
  constexpr std::array members{&Material::density, &Material::vpv, &Material::vph, &Material::vsv,
                               &Material::vsh,     &Material::eta, &Material::q_mu};
  return std::ranges::any_of(members, [&](auto member) { return std::abs(a.*member - b.*member) > 2e-4 * a.*member; });
}

/// Beyond its ends, the shell goes on along the first or last interval.
Shell linear_shell(std::vector<double> radii, std::vector<Material> materials) {
  Shell shell{radii.front(), radii.back()};
  shell.at = [radii = std::move(radii), materials = std::move(materials)](double r) {
    const auto i = std::upper_bound(radii.begin() + 1, radii.end() - 1, r) - radii.begin();
    Material m = blend(materials[i - 1], materials[i], (r - radii[i - 1]) / (radii[i] - radii[i - 1]));
    // Q = 0 stands for infinity, so the way there must not lead through small values.
    if (materials[i - 1].q_mu == 0 || materials[i].q_mu == 0)
      m.q_mu = std::max(materials[i - 1].q_mu, materials[i].q_mu);
    return m;
  };
  return shell;
}

std::vector<Shell> shells_between_jumps(const std::vector<RadialNode>& nodes) {
  std::vector<Shell> shells;
  std::vector<double> radii;
  std::vector<Material> materials;
  const auto close_shell = [&] {
    if (radii.size() > 1) shells.push_back(linear_shell(radii, materials));
    radii.clear();
    materials.clear();
  };
  for (const RadialNode& node : nodes) {
    if (!radii.empty() && node.radius == radii.back()) {
      if (!is_jump(materials.back(), node.material)) continue;
      close_shell();
    }
    radii.push_back(node.radius);
    materials.push_back(node.material);
  }
  close_shell();
  return shells;
}

std::vector<FluidInterface> find_fluid_interfaces(const std::vector<Shell>& shells,
                                                  const std::vector<RadialNode>& nodes) {
  std::vector<FluidInterface> found;
  for (std::size_t i = 1; i < shells.size(); ++i) {
    const Shell &below = shells[i - 1], &above = shells[i];
    if (!below.is_fluid() || !above.is_fluid()) continue;
    const double radius = below.top;
    const auto row = std::ranges::partition_point(nodes, [=](const RadialNode& node) { return node.radius < radius; });
    found.push_back({row->place, shells.back().top - radius, above.at(radius).density, below.at(radius).density});
  }
  return found;
}

}  // namespace

RadialTable read_radial_table(ModelText& text, std::string name) {
  const std::string formats = "a Mineos card, or a TauP .nd file with depth, vp, vs, density and perhaps Qp and Qs";
  const Place file{text.place().file};
  std::size_t columns = 0;
  while (columns < 3) {  // Titles come first.
    if (!text.next_line()) throw InputError(file, "holds no table of numbers", formats);
    columns = count_numbers(text.rest());
  }
  if (columns == 5 || columns > 6) text.fail(fmt::format("the first row has {} columns", columns), formats);
  std::vector<std::string> notes;
  std::vector<RadialNode> nodes = columns == 3 ? read_card(text, notes) : read_named_discontinuities(text);
  check_nodes(nodes);

  for (RadialNode& node : nodes) {
    Material& m = node.material;
    if (is_fluid_node(node)) m = {m.density, m.vpv, m.vpv};
  }
  const double sea_level = nodes.back().radius;
  nodes.erase(std::ranges::find_if_not(std::views::reverse(nodes), is_fluid_node).base(), nodes.end());
  if (nodes.empty() || nodes.back().radius < sea_level / 2) {
    throw InputError(file, "has no solid in the outer half of its radius", "a solid surface, or one below an ocean");
  }
  const double ocean_depth = sea_level - nodes.back().radius;
  if (ocean_depth > 0) {
    nodes.push_back({sea_level, nodes.back().material});
    notes.push_back(fmt::format("The ocean, {:g} km deep, is replaced by the rock below it", ocean_depth));
  }
  if (std::ranges::none_of(nodes, [](const RadialNode& node) { return node.material.q_mu > 0; })) {
    notes.emplace_back("The table gives no Q, so nothing attenuates");
  }

  std::vector<Shell> shells = shells_between_jumps(nodes);
  if (shells.empty() || shells.size() > most_shells) {
    throw InputError(file, fmt::format("has {} layers", shells.size()), fmt::format("1 to {}", most_shells));
  }
  std::vector<FluidInterface> fluid_interfaces = find_fluid_interfaces(shells, nodes);
  return {RadialModel(std::move(name), std::move(shells)), ocean_depth, std::move(notes), std::move(fluid_interfaces)};
}

}  // namespace lehmann
