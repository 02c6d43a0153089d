/// Meshes with fields, in VTK's XML formats, which ParaView opens directly.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace lehmann::vtk {

/// A quadrilateral's corners go round it. A hexahedron's go round its bottom, anticlockwise seen from its top, and
/// then round its top likewise.
enum class CellKind { quadrilateral, hexahedron };

struct PointArray {
  std::string name;
  int components = 1;
  std::span<const float> values;  ///< Point by point, the components fastest.
};

/// A view of arrays that others own.
struct Grid {
  std::span<const float> points;  ///< x, y and z of each.
  CellKind cell_kind = CellKind::hexahedron;
  std::span<const std::int32_t> corners;  ///< Point numbers from 0, cell by cell.
  std::vector<PointArray> arrays;
};

/// A .vtu file, its data appended as raw bytes. Throws std::invalid_argument if the sizes do not agree.
void write_grid(const std::filesystem::path& path, const Grid& grid);

/// A .pvtu file, which joins the .vtu files of many ranks. Of `arrays` it takes only the names and components. Here
/// and below, the names of files count from the folder of `path`.
void write_pieces(const std::filesystem::path& path, const std::vector<std::string>& pieces,
                  const std::vector<PointArray>& arrays);

struct Frame {
  double time = 0;
  std::string file;  ///< .vtu or .pvtu
};

/// A .pvd file, which makes a movie of such files.
void write_movie(const std::filesystem::path& path, const std::vector<Frame>& frames);

}  // namespace lehmann::vtk
