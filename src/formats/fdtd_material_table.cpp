#include "formats/fdtd_material_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"

namespace lehmann {
namespace {

constexpr std::size_t most_materials = 1'000'000'000;  // twice as many labels fit 31 bits

std::vector<double> quality_factors(NamedArguments& arguments, std::size_t rows) {
  std::vector<double> factors = arguments.numbers("QCorrection", rows);
  const auto is_positive = [](double factor) { return factor > 0 && std::isfinite(factor); };
  if ((factors.size() > 1 && factors.size() < rows) || !std::ranges::all_of(factors, is_positive)) {
    arguments.error(fmt::format("QCorrection = {} does not suit {} materials", fmt::join(factors, ", "), rows),
                    "a positive number, or one for each material");
    factors.clear();
  }
  const double common = factors.empty() ? 1 : factors[0];
  factors.resize(rows, common);
  return factors;
}

/// Of P and S waves.
std::array<double, 2> checked_qualities(NamedArguments& arguments, std::size_t row, const double* entry,
                                        double frequency, double factor) {
  constexpr const char* allowed[] = {"a positive density, in kg/m^3", "a positive P speed, in m/s",
                                     "an S speed in m/s, or 0", "an attenuation in Np/m, or 0",
                                     "an attenuation in Np/m, or 0"};
  for (int column = 0; column < 5; ++column) {
    if (std::isfinite(entry[column]) && (column < 2 ? entry[column] > 0 : entry[column] >= 0)) continue;
    arguments.error(fmt::format("MaterialProperties[{}, {}] = {} is out of range", row, column, entry[column]),
                    allowed[column]);
  }
  std::array<double, 2> qualities{};
  for (int wave = 0; wave < 2; ++wave) {
    qualities[wave] = fdtd::quality_of(entry[1 + wave], entry[3 + wave], frequency, factor);
    if (!(qualities[wave] > 0 && qualities[wave] < fdtd::lowest_quality)) continue;
    arguments.error(fmt::format("MaterialProperties[{}, {}] = {} Np/m means Q = {:.3g} at {} Hz", row, 3 + wave,
                                entry[3 + wave], qualities[wave], frequency),
                    fmt::format("a Q of {} or more", fdtd::lowest_quality));
  }
  return qualities;
}

}  // namespace

std::vector<fdtd::Material> read_material_table(NamedArguments& arguments, double frequency) {
  const std::string what = "a row for each material: density, P speed, S speed, P attenuation, S attenuation";
  const NamedArgument* table = arguments.array("MaterialProperties", 2, what);
  if (table == nullptr) return {};
  const std::size_t rows = table->shape[0];
  if (rows == 0 || rows > most_materials || table->shape[1] != 5) {
    arguments.error("MaterialProperties has the shape " + shape_text(table->shape), what);
    return {};
  }
  const std::vector<double> values = arguments.numbers("MaterialProperties", table->size());
  const std::vector<double> factors = quality_factors(arguments, rows);
  const bool keeps_speed = arguments.flag("QfactorCorrection", true);
  std::vector<std::array<double, 2>> qualities(rows);
  for (std::size_t row = 0; row < rows; ++row)
    qualities[row] = checked_qualities(arguments, row, &values[5 * row], frequency, factors[row]);
  if (!arguments.diagnostics.errors().empty()) return {};
  std::vector<fdtd::Material> materials(rows);
  parallel_for(rows, [&](std::size_t row) {
    const double* entry = &values[5 * row];
    materials[row] = {entry[0], fdtd::fit_wave_law(entry[1], entry[3], qualities[row][0], keeps_speed),
                      fdtd::fit_wave_law(entry[2], entry[4], qualities[row][1], keeps_speed)};
  });
  const auto gaining = std::ranges::find_if(materials, std::mem_fn(&fdtd::Material::gains_energy));
  if (gaining != materials.end()) {
    arguments.diagnostics.warning(
        arguments.place,
        fmt::format("MaterialProperties[{}] has so little P attenuation beside its S attenuation that it "
                    "gains energy when it is compressed: a long run may grow",
                    gaining - materials.begin()));
  }
  return materials;
}

void check_poisson_ratios(NamedArguments& arguments, std::span<const fdtd::Material> materials) {
  for (std::size_t row = 0; row < materials.size(); ++row) {
    const fdtd::Material& material = materials[row];
    if (material.has_valid_poisson_ratio()) continue;
    arguments.error(fmt::format("MaterialProperties[{}] has the speeds {} and {} m/s, and a Poisson ratio of {:.3g}",
                                row, material.p.speed, material.s.speed, material.poisson_ratio()),
                    "-1 to 0.5: an S speed below 0.866 of the P speed");
  }
}

}  // namespace lehmann
