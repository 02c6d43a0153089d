#include "formats/field_export.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "io/hdf5.hpp"
#include "io/text.hpp"
#include "io/vtk.hpp"

namespace lehmann {
namespace {

constexpr std::int32_t hexahedron_corners = 8, hexahedron_type = 12;

/// VTK's legacy format, whose binary numbers are big-endian.
void write_legacy_grid(const std::filesystem::path& path, const vtk::Grid& grid) {
  OutputFile file(path);
  const auto section = [&](const std::string& heading, const auto& numbers) {
    std::string bytes(bytes_of(numbers));
    for (auto word = bytes.begin(); std::endian::native == std::endian::little && word != bytes.end(); word += 4) {
      std::reverse(word, word + 4);
    }
    file.append(heading + '\n');
    file.append(bytes += '\n');
  };
  const std::size_t points = grid.points.size() / 3, cells = grid.corners.size() / hexahedron_corners;
  std::vector<std::int32_t> lists;
  for (std::size_t i = 0; i < grid.corners.size(); ++i) {
    if (i % hexahedron_corners == 0) lists.push_back(hexahedron_corners);
    lists.push_back(grid.corners[i]);
  }
  file.append("# vtk DataFile Version 3.0\nLehmann\nBINARY\nDATASET UNSTRUCTURED_GRID\n");
  section(fmt::format("POINTS {} float", points), grid.points);
  section(fmt::format("CELLS {} {}", cells, lists.size()), lists);
  section(fmt::format("CELL_TYPES {}", cells), std::vector(cells, hexahedron_type));
  file.append(fmt::format("POINT_DATA {}\n", points));
  for (const vtk::PointArray& array : grid.arrays) {
    section(fmt::format("SCALARS {} float\nLOOKUP_TABLE default", percent_encoded(array.name, "_-.")), array.values);
  }
  file.commit();
}

/// VTKHDF 1.0, as an unstructured grid of one piece.
void write_hdf_grid(const std::filesystem::path& path, const vtk::Grid& grid) {
  const std::size_t points = grid.points.size() / 3, cells = grid.corners.size() / hexahedron_corners;
  hdf5::NewFile file(path, hdf5::Checksums::of_datasets);
  const hdf5::Group top = file.root().create_group("VTKHDF");
  top.set_integers("Version", std::array<std::int64_t, 2>{1, 0});
  top.set_text("Type", "UnstructuredGrid");
  const auto write_count = [&](const char* name, std::size_t count) {
    top.write(name, std::array{static_cast<std::int64_t>(count)});
  };
  write_count("NumberOfPoints", points);
  write_count("NumberOfCells", cells);
  write_count("NumberOfConnectivityIds", grid.corners.size());
  std::vector<std::int64_t> offsets(cells + 1);
  for (std::size_t cell = 0; cell < cells; ++cell) offsets[cell + 1] = offsets[cell] + hexahedron_corners;
  top.write("Points", grid.points, {points, 3});
  top.write("Connectivity", std::vector<std::int64_t>(grid.corners.begin(), grid.corners.end()));
  top.write("Offsets", offsets);
  top.write("Types", std::vector<std::uint8_t>(cells, hexahedron_type));
  const hdf5::Group data = top.create_group("PointData");
  for (const vtk::PointArray& array : grid.arrays) data.write(array.name, array.values);
  file.commit();
}

auto grid_writer(const std::filesystem::path& file) {
  if (file.extension() == ".vtu") return vtk::write_grid;
  if (file.extension() == ".vtk") return write_legacy_grid;
  if (file.extension() == ".vtkhdf") return write_hdf_grid;
  throw InputError({file.string()}, "is of no known format", "a name that ends in .vtu, .vtk or .vtkhdf");
}

/// The cells' corners, as the mesh's point numbers.
std::vector<std::int32_t> cell_corners(const FieldMesh& mesh, int stride) {
  constexpr std::array around{0, 1, 6, 5, 25, 26, 31, 30};
  std::vector<std::int32_t> corners;
  for (std::size_t i = 0; i < mesh.numbers.size(); ++i) {
    const auto starts_cell = [&](std::size_t step) { return i / step % 5 % stride == 0 && i / step % 5 < 4; };
    if (!starts_cell(1) || !starts_cell(5) || !starts_cell(25)) continue;
    for (const int offset : around) corners.push_back(mesh.numbers[i + stride * offset]);
  }
  return corners;
}

}  // namespace

void check_export_name(const std::filesystem::path& file) { grid_writer(file); }

void export_fields(const std::filesystem::path& file, const FieldMesh& mesh, std::span<const std::string> names,
                   std::span<const FieldValues> fields, int stride) {
  std::vector<std::int32_t> corners = cell_corners(mesh, stride), kept(mesh.points.size(), -1);
  std::vector<float> coordinates;
  for (std::int32_t& corner : corners) {
    if (kept[corner] < 0) {
      kept[corner] = static_cast<std::int32_t>(coordinates.size() / 3);
      coordinates.insert(coordinates.end(), {mesh.points[corner].x, mesh.points[corner].y, mesh.points[corner].z});
    }
    corner = kept[corner];
  }
  vtk::Grid grid{.points = coordinates, .corners = corners};
  std::vector means(fields.size(), FieldValues(coordinates.size() / 3));
  for (std::size_t f = 0; f < fields.size(); ++f) {
    FieldValues sharers(means[f].size());
    for (std::size_t i = 0; i < mesh.numbers.size(); ++i) {
      const std::int32_t point = kept[mesh.numbers[i]];
      if (point >= 0) means[f][point] += (fields[f][i] - means[f][point]) / ++sharers[point];
    }
    grid.arrays.push_back({names[f], 1, means[f]});
  }
  grid_writer(file)(file, grid);
}

}  // namespace lehmann
