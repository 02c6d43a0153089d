/// Parts of a mesh as the cells that ParaView draws, for movies and for the mesh itself.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "base/communicator.hpp"
#include "io/vtk.hpp"
#include "mesher/mesh_model.hpp"

namespace lehmann {

/// A point of the mesh, as one of its elements has it.
struct ElementPoint {
  int element, local;

  [[nodiscard]] std::array<int, 3> indices() const { return {local % 5, local / 5 % 5, local / 25}; }
  [[nodiscard]] Frame frame(const Mesh& mesh, const MeshModel& model) const;
};

struct PictureStyle {
  vtk::CellKind cells = vtk::CellKind::hexahedron;  ///< Quadrilaterals show the elements' tops.
  bool coarse = true;  ///< One cell for an element, instead of one between each of its points.
  bool joined = true;  ///< Neighbours share their points, so values cannot jump there.
};

/// One named quantity at every point of a picture.
struct PictureValues {
  std::string name;
  int components = 1;
  std::vector<float> values;
};

/// Some of each rank's elements.
class Picture {
 public:
  /// All ranks take part. Positions are in units of the planet's radius, as in SPECFEM3D_GLOBE's VTK files.
  Picture(const Mesh& mesh, const MeshModel& model, std::span<const int> elements, PictureStyle style,
          const Communicator& ranks);

  /// This rank's.
  [[nodiscard]] const std::vector<ElementPoint>& points() const { return points_; }
  [[nodiscard]] Vec3 position(std::size_t point) const;
  /// On all ranks.
  [[nodiscard]] bool is_empty() const { return drawing_ranks_.empty(); }

  /// The file to open: NAME.vtu, or on several ranks NAME.pvtu, which joins their NAME_RANK.vtu.
  [[nodiscard]] static std::string file_name(const std::string& name, int ranks);
  /// Every rank calls it, from any thread. The folder has to exist.
  void write(const std::filesystem::path& folder, const std::string& name, std::span<const PictureValues> values) const;

 private:
  Communicator ranks_;
  std::vector<int> drawing_ranks_;
  vtk::CellKind cells_;
  std::vector<ElementPoint> points_;
  std::vector<float> positions_;
  std::vector<std::int32_t> corners_;
};

}  // namespace lehmann
