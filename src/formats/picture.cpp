#include "formats/picture.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/gll.hpp"
#include "base/parallel.hpp"

namespace lehmann {
namespace {

/// The corners of an element's cells, as its own points, in VTK's order.
std::vector<int> cell_corners(const Layer& layer, PictureStyle style) {
  const bool flat = style.cells == vtk::CellKind::quadrilateral;
  const int top = layer.radial_degree, width = style.coarse ? 4 : 1, height = style.coarse ? top : 1;
  std::vector<int> corners;
  for (int k = flat ? top - height : 0; k < top; k += height) {
    for (int j = 0; j < 4; j += width) {
      for (int i = 0; i < 4; i += width) {
        for (int level = flat ? top : k; level <= k + height; level += height) {
          const int first = i + 5 * j + 25 * level;
          corners.insert(corners.end(), {first, first + width, first + 6 * width, first + 5 * width});
        }
      }
    }
  }
  return corners;
}

}  // namespace

Frame ElementPoint::frame(const Mesh& mesh, const MeshModel& model) const {
  const auto [i, j, k] = indices();
  const PointValues& across = gll_basis(4).points;
  return model.shapes[element].at({across[i], across[j], gll_basis(mesh.layer_of(element).radial_degree).points[k]});
}

Picture::Picture(const Mesh& mesh, const MeshModel& model, std::span<const int> elements, PictureStyle style,
                 const Communicator& ranks)
    : ranks_(ranks), cells_(style.cells) {
  std::vector<std::vector<int>> corners_by_layer;
  for (const Layer& layer : mesh.lattice.layers()) corners_by_layer.push_back(cell_corners(layer, style));
  std::vector<std::int32_t> numbers(style.joined ? mesh.runs.end : 0, -1);
  for (const int element : elements) {
    if (!style.joined) numbers.assign(mesh.layer_of(element).points(), -1);
    for (const int local : corners_by_layer[mesh.element(element).layer]) {
      std::int32_t& number = numbers[style.joined ? mesh.points(element)[local] : local];
      if (number < 0) {
        number = static_cast<std::int32_t>(points_.size());
        points_.push_back({element, local});
      }
      corners_.push_back(number);
    }
  }
  positions_.resize(3 * points_.size());
  parallel_for(points_.size(), [&](std::size_t p) {
    const Vec3 place = points_[p].frame(mesh, model).position / mesh.lattice.layers().front().top;
    for (int axis = 0; axis < 3; ++axis) positions_[3 * p + axis] = static_cast<float>(place[axis]);
  });

  std::vector<double> counts(ranks.size());
  counts[ranks.rank()] = static_cast<double>(elements.size());
  ranks.sum(counts);
  for (int rank = 0; rank < ranks.size(); ++rank) {
    if (counts[rank] > 0) drawing_ranks_.push_back(rank);
  }
}

Vec3 Picture::position(std::size_t point) const {
  return {positions_[3 * point], positions_[3 * point + 1], positions_[3 * point + 2]};
}

std::string Picture::file_name(const std::string& name, int ranks) { return name + (ranks > 1 ? ".pvtu" : ".vtu"); }

void Picture::write(const std::filesystem::path& folder, const std::string& name,
                    std::span<const PictureValues> values) const {
  vtk::Grid grid{positions_, cells_, corners_};
  for (const PictureValues& array : values) grid.arrays.push_back({array.name, array.components, array.values});
  if (ranks_.size() == 1) return vtk::write_grid(folder / file_name(name, ranks_.size()), grid);

  const auto piece = [&](int rank) { return fmt::format("{}_{}.vtu", name, rank); };
  if (!points_.empty()) vtk::write_grid(folder / piece(ranks_.rank()), grid);
  if (!ranks_.is_root()) return;
  std::vector<std::string> pieces(drawing_ranks_.size());
  std::ranges::transform(drawing_ranks_, pieces.begin(), piece);
  vtk::write_pieces(folder / file_name(name, ranks_.size()), pieces, grid.arrays);
}

}  // namespace lehmann
