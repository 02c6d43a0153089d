#include "formats/regular_kernels.hpp"

#include <fmt/format.h>

#include <cmath>
#include <optional>

#include "base/gll.hpp"
#include "base/parallel.hpp"
#include "formats/fields.hpp"
#include "formats/kernel_output.hpp"
#include "formats/mesh_output.hpp"
#include "io/fortran_records.hpp"
#include "wave/placement.hpp"

namespace lehmann {
namespace {

constexpr std::size_t most_grid_points = 10'000'000;

/// Nothing if the line has an error.
std::optional<std::array<double, 2>> read_grid_line(const Line& line, const std::string& file, const Field& first,
                                                    const Field& second, Diagnostics& diagnostics) {
  const Place place{file, line.number};
  const std::vector<std::string_view> columns = split_columns(trimmed(line.text.substr(0, line.text.find('#'))), 2);
  if (columns.size() != 2) {
    diagnostics.error(place, fmt::format("{} is not two columns", in_quotes(line.text)),
                      fmt::format("{} and {}", first.name, second.name));
    return std::nullopt;
  }
  const std::array values{first.read(columns[0], place, "the grid", diagnostics),
                          second.read(columns[1], place, "the grid", diagnostics)};
  return values[0] > 0 && values[1] > 0 ? std::optional(values) : std::nullopt;
}

/// The steps are in degrees.
void add_grid_layer(double depth, double latitude_step, double longitude_step, const Place& place,
                    std::vector<Site>& grid) {
  const auto count = [](double span, double step) { return static_cast<std::size_t>(span / step + 1e-6) + 1; };
  const std::size_t rows = count(180, latitude_step), columns = count(360, longitude_step);
  if (grid.size() + rows * columns > most_grid_points) {
    throw InputError(place, fmt::format("this layer takes the grid to {} points", grid.size() + rows * columns),
                     fmt::format("at most {}", most_grid_points));
  }
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      grid.push_back({direction_at((row * latitude_step - 90) * degree, column * longitude_step * degree), depth});
    }
  }
}

/// This rank's points of the grid in crust and mantle, as one list for each element that has any.
std::vector<std::vector<PlacedSite>> grid_points_by_element(const Discretization& problem, std::span<const Site> grid,
                                                            const Communicator& ranks) {
  constexpr double largest_miss = 0.5;  // [km]; a station may be moved further than a grid should be
  const Placement placement = place_sites(problem, grid, ranks);
  const std::vector<SliceRegion> regions = slice_regions(problem.mesh.lattice);
  std::vector<std::vector<PlacedSite>> lists(problem.mesh.size());
  for (const PlacedSite& site : placement.own) {
    const bool is_in_mantle = regions[problem.mesh.element(site.element).layer] == SliceRegion::crust_and_mantle;
    if (is_in_mantle && placement.misses[site.index] < largest_miss) lists[site.element].push_back(site);
  }
  std::erase_if(lists, [](const std::vector<PlacedSite>& list) { return list.empty(); });
  return lists;
}

void sample_element(const KernelFile& file, std::span<const PlacedSite> sites, std::span<double> samples) {
  const std::size_t components = file.values_per_element / slice_points_per_element;
  std::vector<float> values(file.values_per_element);
  file.fill(sites.front().element, values);
  const GllBasis& basis = gll_basis(highest_degree);
  for (const PlacedSite& site : sites) {
    const auto [xi, eta, zeta] = std::array{basis.values_at(site.reference.x), basis.values_at(site.reference.y),
                                            basis.values_at(site.reference.z)};
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::size_t point = i / components;
      samples[site.index * components + i % components] +=
          xi[point % 5] * eta[point / 5 % 5] * zeta[point / 25] * values[i];
    }
  }
}

}  // namespace

std::vector<Site> read_regular_grid(const RunDirectory& run, Diagnostics& diagnostics) {
  const std::string file = (run.path / "DATA/kl_reg_grid.txt").lexically_normal(), text = read_text_file(file, 1 << 20);
  const std::vector<Line> lines = content_lines(text);
  if (lines.size() < 2) {
    throw InputError({file}, "has no layer",
                     "a line with two steps in degrees, then lines with a radius in km and a factor");
  }
  const double surface = run.model.earth.reference().radius();
  const auto steps = read_grid_line(lines[0], file, {"the latitude step", "degrees", 0.01, 180},
                                    {"the longitude step", "degrees", 0.01, 360}, diagnostics);
  std::vector<Site> grid;
  for (const Line& line : std::span(lines).subspan(1)) {
    const auto layer = read_grid_line(line, file, {"radius", "km", 1, surface}, {"factor", "", 1, 1e4}, diagnostics);
    if (!steps || !layer) continue;
    const auto [radius, factor] = *layer;
    add_grid_layer(surface - radius, factor * (*steps)[0], factor * (*steps)[1], {file, line.number}, grid);
  }
  return grid;
}

void write_regular_kernels(const RunDirectory& run, const Discretization& problem, std::span<const Site> grid,
                           const std::vector<KernelFile>& files, const Communicator& ranks) {
  const std::vector<std::vector<PlacedSite>> lists = grid_points_by_element(problem, grid, ranks);
  for (const KernelFile& file : files) {
    if (file.region != SliceRegion::crust_and_mantle || !file.name.ends_with("_kernel")) continue;
    std::vector<double> samples(grid.size() * file.values_per_element / slice_points_per_element);
    parallel_for(lists.size(), [&](std::size_t i) { sample_element(file, lists[i], samples); });
    ranks.sum(samples);
    if (!ranks.is_root()) continue;
    OutputFile output(SliceFiles{kernel_folder(run)}.path(file.name + "_regular"));
    append_record(output, bytes_of(std::vector<float>(samples.begin(), samples.end())));
    output.commit();
  }
}

}  // namespace lehmann
