/// CRUST1.0: Laske, Masters, Ma & Pasyanos (2013), Geophys. Res. Abstr. 15, EGU2013-2658. Each file has a line for
/// every cell of 1°: water, ice, three sediments, upper, middle and lower crust, and mantle. Only the rock and the
/// sediments are kept.
#include <fmt/format.h>

#include <algorithm>

#include "base/parallel.hpp"
#include "earth/crust_files.hpp"

namespace lehmann {
namespace {

/// One property of every layer of every cell. Thicknesses are given by the elevations of the layers' tops.
void read_crust1_file(const std::filesystem::path& path, const Quantity& quantity, float CrustLayer::* member,
                      std::vector<CrustProfile>& cells) {
  ModelText text(path);
  for (CrustProfile& cell : cells) {
    text.expect_line("a cell");
    std::array<double, 9> values{};
    for (double& value : values) value = text.number(quantity);
    for (std::size_t i = 0; i < cell.size(); ++i) {
      const double value = member == &CrustLayer::thickness ? values[i + 2] - values[i + 3] : values[i + 2];
      if (value < 0)
        text.fail(fmt::format("layer {} is {:g} km thick", i + 3, value), "elevations that do not rise along the line");
      cell[i].*member = static_cast<float>(value);
    }
  }
  text.expect_end();
}

}  // namespace

Crust read_crust1(const Crust1Files& files) {
  constexpr int rows = 180;
  const std::array paths{files.boundaries, files.density, files.vp, files.vs};
  constexpr std::array quantities{Quantity{"elevation", -100, 10, "km"}, crust_density, crust_vp, crust_vs};
  constexpr std::array members{&CrustLayer::thickness, &CrustLayer::density, &CrustLayer::vp, &CrustLayer::vs};
  std::vector<CrustProfile> cells(std::size_t{2} * rows * rows);
  parallel_for(paths.size(), [&](std::size_t i) { read_crust1_file(paths[i], quantities[i], members[i], cells); }, 1);

  if (const auto cell = std::ranges::find_if_not(cells, is_solid); cell != cells.end()) {
    throw InputError({files.vs.string(), static_cast<int>(cell - cells.begin()) + 1},
                     "this cell has a layer that is not solid", solid_crust_rule);
  }
  return smoothed_crust(rows, std::move(cells));
}

}  // namespace lehmann
