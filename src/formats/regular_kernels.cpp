#include "formats/regular_kernels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <list>
#include <map>
#include <optional>
#include <set>

#include "base/gll.hpp"
#include "base/parallel.hpp"
#include "earth/netcdf_writer.hpp"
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

std::vector<Site> grid_sites(const RegularGrid& grid) {
  std::vector<Site> sites;
  for (const GridLayer& layer : grid) {
    for (std::size_t row = 0; row < layer.rows(); ++row) {
      for (std::size_t column = 0; column < layer.columns(); ++column) {
        sites.push_back({direction_at(layer.latitude(row) * degree, layer.longitude(column) * degree), layer.depth});
      }
    }
  }
  return sites;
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

/// A file's names in netCDF: the 21 constants have one each.
std::vector<std::string> netcdf_names(const KernelFile& file) {
  if (file.values_per_element == slice_points_per_element) return {file.name};
  std::vector<std::string> names;
  for (int row = 1; row <= 6; ++row) {
    for (int column = row; column <= 6; ++column) names.push_back(fmt::format("c{}{}_kernel", row, column));
  }
  return names;
}

/// The layers of a grid that have one spacing, by rising depth, as a netCDF file.
class GridBlock {
 public:
  GridBlock(const std::filesystem::path& path, const RegularGrid& grid, const GridLayer& like,
            const std::vector<std::string>& names)
      : size_(like.size()), starts_(starts_of(grid, like)), writer_(path, axes(like), names) {}

  /// `value` takes a point's number in the whole grid.
  template <class Value>
  void write(const std::string& name, Value value) {
    std::vector<float> values;
    values.reserve(starts_.size() * size_);
    for (const auto& [depth, start] : starts_) {
      for (std::size_t i = 0; i < size_; ++i) values.push_back(static_cast<float>(value(start + i)));
    }
    writer_.write(name, values);
  }
  void commit() { writer_.commit(); }

 private:
  static std::map<double, std::size_t> starts_of(const RegularGrid& grid, const GridLayer& like) {
    std::map<double, std::size_t> starts;
    for (std::size_t i = 0, start = 0; i < grid.size(); start += grid[i++].size()) {
      if (grid[i].latitude_step == like.latitude_step) starts.emplace(grid[i].depth, start);
    }
    return starts;
  }

  [[nodiscard]] std::vector<NetcdfAxis> axes(const GridLayer& like) const {
    NetcdfAxis depths{"depth", "km", {}, true}, rows{"latitude", "degrees_north"}, columns{"longitude", "degrees_east"};
    for (const auto& [depth, start] : starts_) depths.values.push_back(depth);
    for (std::size_t row = 0; row < like.rows(); ++row) rows.values.push_back(like.latitude(row));
    for (std::size_t column = 0; column < like.columns(); ++column) columns.values.push_back(like.longitude(column));
    return {depths, rows, columns};
  }

  std::size_t size_;
  std::map<double, std::size_t> starts_;  ///< Of each layer in the whole grid, by its depth.
  NetcdfWriter writer_;
};

/// One for each spacing, numbered from the second on in the order in which the grid first has it.
std::list<GridBlock> open_grid_blocks(const std::filesystem::path& folder, const RegularGrid& grid,
                                      std::span<const KernelFile> files) {
  std::vector<std::string> names;
  for (const KernelFile& file : files) {
    for (const std::string& name : netcdf_names(file)) names.push_back(name);
  }
  std::list<GridBlock> blocks;
  std::set<double> steps;
  for (const GridLayer& layer : grid) {
    if (!steps.insert(layer.latitude_step).second) continue;
    const std::string number = blocks.empty() ? "" : fmt::format("_{}", steps.size());
    blocks.emplace_back(folder / fmt::format("kernels_regular{}.nc", number), grid, layer, names);
  }
  return blocks;
}

}  // namespace

RegularGrid read_regular_grid(const RunDirectory& run, Diagnostics& diagnostics) {
  const std::string file = (run.shared_path / "DATA/kl_reg_grid.txt").lexically_normal(),
                    text = read_text_file(file, 1 << 20);
  const std::vector<Line> lines = content_lines(text);
  if (lines.size() < 2) {
    throw InputError({file}, "has no layer",
                     "a line with two steps in degrees, then lines with a radius in km and a factor");
  }
  const double surface = run.model.earth.reference().radius();
  const auto steps = read_grid_line(lines[0], file, {"the latitude step", "degrees", 0.01, 180},
                                    {"the longitude step", "degrees", 0.01, 360}, diagnostics);
  RegularGrid grid;
  std::size_t points = 0;
  for (const Line& line : std::span(lines).subspan(1)) {
    const auto layer = read_grid_line(line, file, {"radius", "km", 1, surface}, {"factor", "", 1, 1e4}, diagnostics);
    if (!steps || !layer) continue;
    const auto [radius, factor] = *layer;
    grid.push_back({surface - radius, factor * (*steps)[0], factor * (*steps)[1]});
    points += grid.back().size();
    if (points > most_grid_points) {
      throw InputError({file, line.number}, fmt::format("this layer takes the grid to {} points", points),
                       fmt::format("at most {}", most_grid_points));
    }
  }
  if (!NetcdfWriter::is_available()) {
    diagnostics.warning({file}, "this build of Lehmann has no netCDF, so the grid's kernels are only binary files");
  }
  return grid;
}

void write_regular_kernels(const RunDirectory& run, const Discretization& problem, const RegularGrid& grid,
                           const std::vector<KernelFile>& files, const Communicator& ranks) {
  const std::vector<Site> sites = grid_sites(grid);
  const std::vector<std::vector<PlacedSite>> lists = grid_points_by_element(problem, sites, ranks);
  std::vector<double> is_inside(sites.size());
  for (const std::vector<PlacedSite>& list : lists) {
    for (const PlacedSite& site : list) is_inside[site.index] = 1;
  }
  ranks.sum(is_inside);

  std::vector<KernelFile> sampled = files;
  std::erase_if(sampled, [](const KernelFile& file) {
    return file.region != SliceRegion::crust_and_mantle || !file.name.ends_with("_kernel") || file.holds;
  });
  std::list<GridBlock> blocks;
  if (ranks.is_root() && NetcdfWriter::is_available()) blocks = open_grid_blocks(kernel_folder(run), grid, sampled);
  for (const KernelFile& file : sampled) {
    const std::vector<std::string> names = netcdf_names(file);
    std::vector<double> samples(sites.size() * names.size());
    parallel_for(lists.size(), [&](std::size_t i) { sample_element(file, lists[i], samples); });
    ranks.sum(samples);
    if (!ranks.is_root()) continue;
    OutputFile output(SliceFiles{kernel_folder(run)}.path(file.name + "_regular"));
    append_record(output, bytes_of(std::vector<float>(samples.begin(), samples.end())));
    output.commit();
    for (GridBlock& block : blocks) {
      for (std::size_t c = 0; c < names.size(); ++c) {
        block.write(names[c], [&](std::size_t i) { return is_inside[i] > 0 ? samples[i * names.size() + c] : NAN; });
      }
    }
  }
  for (GridBlock& block : blocks) block.commit();
}

}  // namespace lehmann
