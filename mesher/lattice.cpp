#include "mesher/lattice.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

namespace lehmann {
namespace {

/// A face of the box: its normal axis, which end of that axis it is on, and its two directions, right-handed with
/// the outward normal.
struct BoxFace {
  int normal;
  bool high;
  std::array<int, 2> along;
};
constexpr std::array<BoxFace, 6> box_faces{{{2, true, {0, 1}},
                                            {1, false, {0, 2}},
                                            {0, false, {2, 1}},
                                            {2, false, {1, 0}},
                                            {1, true, {2, 0}},
                                            {0, true, {1, 2}}}};

/// A section through an element: (position in fine cells, half layers below the top) of its corners at
/// (low, bottom), (high, bottom), (low, top), (high, top).
using Section = std::array<std::array<int, 2>, 4>;
constexpr std::array<Section, 1> plain_sections{{{{{0, 2}, {1, 2}, {0, 0}, {1, 0}}}}};
constexpr std::array<Section, 2> halved_sections{
    {{{{0, 1}, {1, 1}, {0, 0}, {1, 0}}}, {{{0, 2}, {1, 2}, {0, 1}, {1, 1}}}}};
constexpr std::array<Section, 3> doubling_sections{
    {{{{0, 2}, {1, 1}, {0, 0}, {1, 0}}}, {{{1, 1}, {2, 1}, {1, 0}, {2, 0}}}, {{{0, 2}, {2, 2}, {1, 1}, {2, 1}}}}};

std::span<const Section> sections_of(const Layering& layering, const BoxFace& face, const Layer& layer) {
  const int axis = layer.doubled_axis;
  if (axis < 0) return plain_sections;
  if (axis != face.normal) return doubling_sections;
  const bool ends_in_middle = face.high && layering.cells[axis] / (2 * layer.stride[axis]) % 2 == 1;
  if (ends_in_middle) return halved_sections;
  return plain_sections;
}

/// The cell with this number on a Hilbert curve through a square, whose side is a power of two.
std::array<int, 2> hilbert_cell(int side, std::int64_t number) {
  int x = 0, y = 0;
  for (int size = 1; size < side; size *= 2, number /= 4) {
    const int quadrant = static_cast<int>(number % 4);
    if (quadrant == 0) std::swap(x, y);
    if (quadrant == 3) std::tie(x, y) = std::pair(size - 1 - y, size - 1 - x);
    x += quadrant >= 2 ? size : 0;
    y += quadrant == 1 || quadrant == 2 ? size : 0;
  }
  return {x, y};
}

/// A point of the cube [-1, 1]³, moved part of the way to the unit ball. That opens the gap between the cube's corners
/// and the sphere around it, which would otherwise set the time step.
Vec3 rounded_cube(Vec3 p) {
  constexpr double roundness = 0.45;
  Vec3 result;
  for (int axis = 0; axis < 3; ++axis) {
    const double a = std::pow(p[(axis + 1) % 3], 2), b = std::pow(p[(axis + 2) % 3], 2);
    result[axis] = p[axis] * std::lerp(1.0, std::sqrt(1 - a / 2 - b / 2 + a * b / 3), roundness);
  }
  return result;
}

}  // namespace

Lattice::Lattice(const MeshSpec& spec, Layering layering)
    : layering_(std::move(layering)),
      chunks_(spec.chunks),
      rotation_(spec.rotation),
      cube_level_(layering_.has_cube() ? 2 * static_cast<int>(layers().size() - 1) : -1) {
  for (int axis = 0; axis < 3; ++axis) {
    const int cells = layering_.cells[axis];
    for (int half = 0; half <= 2 * cells; ++half) {
      tangents_[axis].push_back(std::tan(layering_.angles[axis] * (half - cells) / (2 * cells)));
    }
  }
}

void Lattice::for_each_column(const std::function<void(const ElementColumn&)>& visit) const {
  for (int chunk = 0; chunk < chunks_; ++chunk) {
    const auto [first, second] = box_faces[chunk].along;
    const int width = layering_.cells[first] / layering_.column[first];
    const int height = layering_.cells[second] / layering_.column[second];
    const int side = static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::max(width, height))));
    for (std::int64_t number = 0; number < std::int64_t{side} * side; ++number) {
      const auto cell = hilbert_cell(side, number);
      if (cell[0] < width && cell[1] < height) visit({chunk, cell});
    }
  }
}

std::array<int, 2> Lattice::cell_width(int chunk, int layer) const {
  std::array<int, 2> width{};
  for (int d = 0; d < 2; ++d) {
    const int axis = box_faces[chunk].along[d];
    width[d] = layers()[layer].stride[axis] * (axis == layers()[layer].doubled_axis ? 2 : 1);
  }
  return width;
}

std::array<int, 2> Lattice::chunk_width(int chunk) const {
  return {layering_.cells[box_faces[chunk].along[0]], layering_.cells[box_faces[chunk].along[1]]};
}

void Lattice::append_cell(int chunk, int layer, std::array<int, 2> cell, std::vector<Element>& elements) const {
  const BoxFace& face = box_faces[chunk];
  const Layer& here = layers()[layer];
  const std::array<int, 2> width = cell_width(chunk, layer);
  const int lengthwise = face.along[1] == here.doubled_axis ? 1 : 0, crosswise = 1 - lengthwise;
  const bool mirrored = face.along[lengthwise] == here.doubled_axis && cell[lengthwise] % 2 == 1;
  for (const Section& section : sections_of(layering_, face, here)) {
    Element& element = elements.emplace_back(Element{.layer = layer});
    for (int corner = 0; corner < 8; ++corner) {
      const int end = ((corner >> lengthwise) & 1) ^ (mirrored ? 1 : 0);
      const auto [position, depth] = section[end + 2 * (corner >> 2)];
      const int fine_cells = mirrored ? 2 - position : position;
      Vertex& vertex = element.corners[corner];
      vertex.at[face.normal] = static_cast<std::int16_t>(face.high ? layering_.cells[face.normal] : 0);
      vertex.at[face.along[lengthwise]] = static_cast<std::int16_t>(cell[lengthwise] * width[lengthwise] +
                                                                    fine_cells * here.stride[face.along[lengthwise]]);
      vertex.at[face.along[crosswise]] =
          static_cast<std::int16_t>((cell[crosswise] + ((corner >> crosswise) & 1)) * width[crosswise]);
      vertex.level = static_cast<std::int16_t>(2 * layer + depth);
    }
  }
}

/// Each element of the central cube belongs to the column on the nearest face; a tie goes to the first chunk.
int Lattice::cube_depth(const ElementColumn& column) const {
  if (cube_level_ < 0) return 0;
  const BoxFace& own = box_faces[column.chunk];
  int depth = layering_.cells[own.normal];
  for (int chunk = 0; chunk < 6; ++chunk) {
    const BoxFace& other = box_faces[chunk];
    const int count = layering_.cells[other.normal] / layering_.column[other.normal];
    const int wins_tie = column.chunk < chunk ? 1 : 0;
    if (other.normal != own.normal) {
      const int cell = column.cell[other.normal == own.along[0] ? 0 : 1];
      depth = std::min(depth, (other.high ? count - 1 - cell : cell) + wins_tie);
    } else if (chunk != column.chunk) {
      depth = std::min(depth, (count + wins_tie) / 2);
    }
  }
  return depth;
}

Vertex Lattice::column_corner(const ElementColumn& column, int corner, int depth) const {
  const BoxFace& face = box_faces[column.chunk];
  Vertex vertex{.level = static_cast<std::int16_t>(cube_level_)};
  for (int d = 0; d < 2; ++d) {
    vertex.at[face.along[d]] =
        static_cast<std::int16_t>((column.cell[d] + ((corner >> d) & 1)) * layering_.column[face.along[d]]);
  }
  const int inward = depth * layering_.column[face.normal];
  vertex.at[face.normal] = static_cast<std::int16_t>(face.high ? layering_.cells[face.normal] - inward : inward);
  return vertex;
}

void Lattice::append_elements(const ElementColumn& column, int layer, std::vector<Element>& elements) const {
  if (layers()[layer].kind == LayerKind::cube) {
    for (int depth = 0, end = cube_depth(column); depth < end; ++depth) {
      Element& element = elements.emplace_back(Element{.layer = layer});
      for (int corner = 0; corner < 8; ++corner) {
        element.corners[corner] = column_corner(column, corner, depth + 1 - (corner >> 2));
      }
    }
    return;
  }
  const auto [first, second] = box_faces[column.chunk].along;
  const std::array<int, 2> width = cell_width(column.chunk, layer);
  const int across = layering_.column[first] / width[0], down = layering_.column[second] / width[1];
  for (int j = 0; j < down; ++j) {
    for (int i = 0; i < across; ++i) {
      append_cell(column.chunk, layer, {column.cell[0] * across + i, column.cell[1] * down + j}, elements);
    }
  }
}

int Lattice::count_elements(const ElementColumn& column, int layer) const {
  if (layers()[layer].kind == LayerKind::cube) return cube_depth(column);
  const BoxFace& face = box_faces[column.chunk];
  const std::array<int, 2> width = cell_width(column.chunk, layer);
  return layering_.column[face.along[0]] / width[0] * (layering_.column[face.along[1]] / width[1]) *
         static_cast<int>(sections_of(layering_, face, layers()[layer]).size());
}

std::vector<Vertex> Lattice::outline(const ElementColumn& column) const {
  std::vector<Vertex> vertices;
  for (int depth = 0, last = cube_depth(column); depth <= last; ++depth) {
    for (int corner = 0; corner < 4; ++corner) vertices.push_back(column_corner(column, corner, depth));
  }
  return vertices;
}

std::optional<ChunkPoint> Lattice::find(Vec3 direction, double tolerance) const {
  const Vec3 unrotated = transposed(rotation_) * direction;
  std::optional<ChunkPoint> best;
  double least_miss = tolerance;
  for (int chunk = 0; chunk < chunks_; ++chunk) {
    const BoxFace& face = box_faces[chunk];
    ChunkPoint point{chunk};
    double miss = 0;
    for (int d = 0; d < 2; ++d) {
      const int axis = face.along[d];
      const double angle = std::atan2(unrotated[axis], unrotated[face.normal] * (face.high ? 1 : -1));
      miss = std::max(miss, std::abs(angle) - layering_.angles[axis] / 2);
      point.at[d] = std::clamp(angle / layering_.angles[axis] + 0.5, 0.0, 1 - 1e-12) * layering_.cells[axis];
    }
    if (miss < least_miss) best = point, least_miss = miss;
  }
  return best;
}

ElementColumn Lattice::column_at(const ChunkPoint& point) const {
  const auto [first, second] = box_faces[point.chunk].along;
  return {point.chunk,
          {static_cast<int>(point.at[0]) / layering_.column[first],
           static_cast<int>(point.at[1]) / layering_.column[second]}};
}

std::vector<Element> Lattice::elements_at(const ChunkPoint& point, int layer) const {
  const std::array<int, 2> width = cell_width(point.chunk, layer);
  std::vector<Element> elements;
  append_cell(point.chunk, layer, {static_cast<int>(point.at[0]) / width[0], static_cast<int>(point.at[1]) / width[1]},
              elements);
  return elements;
}

bool Lattice::is_cut(const std::array<Vertex, 4>& face) const {
  const auto all = [&](auto test) { return std::ranges::all_of(face, test); };
  if (cube_level_ >= 0) return false;
  if (all([&](Vertex v) { return v.level == 2 * static_cast<int>(layers().size()); })) return true;
  return std::any_of(box_faces.begin() + chunks_, box_faces.end(), [&](const BoxFace& absent) {
    return all([&](Vertex v) { return v.at[absent.normal] == (absent.high ? layering_.cells[absent.normal] : 0); });
  });
}

Vec3 Lattice::position(Vertex a, Vertex b) const {
  Vec3 in_box, on_sphere;
  for (int axis = 0; axis < 3; ++axis) {
    const int halves = a.at[axis] + b.at[axis];
    in_box[axis] = static_cast<double>(halves) / layering_.cells[axis] - 1;
    on_sphere[axis] = tangents_[axis][halves];
  }
  const double cube_face = layers().back().top;
  if (a.level == cube_level_) return rotation_ * (cube_face * rounded_cube(in_box));

  const int index = std::max(a.level - 1, 0) / 2;
  const Layer& layer = layers()[index];
  const double radius = std::lerp(layer.top, layer.bottom, (a.level - 2 * index) / 2.0);
  if (layer.kind == LayerKind::spherical) return rotation_ * (radius * normalized(on_sphere));

  const double sphere =
      std::ranges::find_if(layers(), [](const Layer& l) { return l.kind == LayerKind::around_cube; })->top;
  const double outward = (radius - cube_face) / (sphere - cube_face);
  return rotation_ * ((1 - outward) * cube_face * rounded_cube(in_box) + outward * sphere * normalized(on_sphere));
}

}  // namespace lehmann
