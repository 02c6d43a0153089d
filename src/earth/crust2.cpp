/// CRUST2.0: Bassin, Laske & Masters (2000), Eos Trans. AGU 81, F897. Each cell of 2° has a type; each type has ice,
/// water, soft and hard sediment, upper, middle and lower crust, and mantle. Only the rock and the sediments are kept.
#include <fmt/format.h>

#include <unordered_map>

#include "earth/crust_files.hpp"

namespace lehmann {
namespace {

using CrustTypes = std::unordered_map<std::string, CrustProfile>;

/// A type is a line with its code, then lines of vp, vs, density and thickness.
CrustTypes read_crust_types(const std::filesystem::path& path) {
  constexpr Quantity thickness{"thickness", 0, deepest_crust, "km"};
  ModelText text(path);
  CrustTypes types;
  while (text.next_line()) {
    const std::string code(text.word("a type's code"));
    CrustProfile& profile = types[code];
    for (const auto& [quantity, member] : {std::pair{crust_vp, &CrustLayer::vp},
                                           {crust_vs, &CrustLayer::vs},
                                           {crust_density, &CrustLayer::density},
                                           {thickness, &CrustLayer::thickness}}) {
      text.expect_line(quantity.name);
      text.number(quantity);  // ice
      text.number(quantity);  // water
      for (const int layer : {0, 1, 3, 4, 5}) profile[layer].*member = static_cast<float>(text.number(quantity));
    }
    if (!is_solid(profile)) text.fail(fmt::format("type {} has a layer that is not solid", code), solid_crust_rule);
  }
  return types;
}

}  // namespace

Crust read_crust2(const std::filesystem::path& map, const std::filesystem::path& key) {
  constexpr int rows = 90;
  const CrustTypes types = read_crust_types(key);
  ModelText text(map);
  std::vector<CrustProfile> cells;
  for (int row = 0; row < rows; ++row) {
    text.expect_line("a row of the map");
    const double northern_edge = 90 - 2 * row;
    text.number({"the row's latitude", northern_edge - 2, northern_edge, "degrees"});
    for (int column = 0; column < 2 * rows; ++column) {
      const std::string code(text.word("a type's code"));
      const auto type = types.find(code);
      if (type == types.end())
        text.fail(fmt::format("type \"{:.40}\" is unknown", code), "the types in " + key.string());
      cells.push_back(type->second);
    }
  }
  text.expect_end();
  return smoothed_crust(rows, std::move(cells));
}

}  // namespace lehmann
