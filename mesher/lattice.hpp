/// The whole mesh as integers. Any rank can name any element from these few numbers, so none has to hold them all.
///
/// A vertex is a point on the surface of a box of `Layering::cells` cells, and a level. Levels count down from the
/// planet's surface, two to a layer. The central cube fills the inside of the box, on the last level.
///
/// Elements double in width one axis of the box at a time. A doubling layer repeats this pattern along that axis and
/// is extruded around the four faces that the axis crosses:
///
///     +----+----+----+----+      level 2 i
///     |    |    |    |    |
///     |    +----+----+    |      level 2 i + 1
///     |  /      |      \  |
///     +---------+---------+      level 2 i + 2
///
/// The two other faces meet the ends of the pattern. They stay plain, or are cut in two if it ends in its middle.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "mesher/layering.hpp"

namespace lehmann {

struct Vertex {
  std::array<std::int16_t, 3> at;
  std::int16_t level;

  auto operator<=>(const Vertex&) const = default;
};

/// A hexahedron. Bits 0, 1 and 2 of a corner's number say whether it is at the high end of xi, eta and zeta; zeta
/// points up, and the three are right-handed.
struct Element {
  std::array<Vertex, 8> corners;
  int layer;

  bool operator==(const Element&) const = default;
};

/// Everything under one of the widest cells of a chunk, down into the central cube.
struct ElementColumn {
  int chunk = 0;
  std::array<int, 2> cell{};

  auto operator<=>(const ElementColumn&) const = default;
};

/// A place on the surface of the box, in cells along a chunk's two directions.
struct ChunkPoint {
  int chunk = 0;
  std::array<double, 2> at{};
};

class Lattice {
 public:
  Lattice(const MeshSpec& spec, Layering layering);

  [[nodiscard]] const Layering& layering() const { return layering_; }
  [[nodiscard]] const std::vector<Layer>& layers() const { return layering_.layers; }

  /// Visits every column, along a Hilbert curve in each chunk, so that any run of them is compact.
  void for_each_column(const std::function<void(const ElementColumn&)>& visit) const;
  /// Appends a column's elements in one layer.
  void append_elements(const ElementColumn& column, int layer, std::vector<Element>& elements) const;
  [[nodiscard]] int count_elements(const ElementColumn& column, int layer) const;
  /// The corners of the column's cell and of its elements in the central cube. Columns that touch have one in common.
  [[nodiscard]] std::vector<Vertex> outline(const ElementColumn& column) const;

  /// Where a direction passes through the mesh, or the nearest place if it misses by under `tolerance` radians.
  [[nodiscard]] std::optional<ChunkPoint> find(Vec3 direction, double tolerance) const;
  [[nodiscard]] ElementColumn column_at(const ChunkPoint& point) const;
  /// The elements of a spherical layer that may lie under a point: one, two or three.
  [[nodiscard]] std::vector<Element> elements_at(const ChunkPoint& point, int layer) const;

  /// The width of a layer's cells along a chunk's two directions, and of the chunk itself, in surface elements.
  [[nodiscard]] std::array<int, 2> cell_width(int chunk, int layer) const;
  [[nodiscard]] std::array<int, 2> chunk_width(int chunk) const;

  /// Whether a face of an element, given by its corners, lies where a regional mesh is cut off.
  [[nodiscard]] bool is_cut(const std::array<Vertex, 4>& face) const;
  /// The undeformed position [km] of the point midway between these vertices, which share a level.
  [[nodiscard]] Vec3 position(Vertex a, Vertex b) const;
  /// Whether the edge between two vertices is a straight line rather than an arc.
  [[nodiscard]] bool is_straight(Vertex a, Vertex b) const { return a.level != b.level || a.level == cube_level_; }

 private:
  void append_cell(int chunk, int layer, std::array<int, 2> cell, std::vector<Element>& elements) const;
  [[nodiscard]] int cube_depth(const ElementColumn& column) const;
  [[nodiscard]] Vertex column_corner(const ElementColumn& column, int corner, int depth) const;

  Layering layering_;
  int chunks_;
  Mat3 rotation_;
  int cube_level_;                               ///< -1 without a cube.
  std::array<std::vector<double>, 3> tangents_;  ///< Of the angle of every half cell along each axis.
};

}  // namespace lehmann
