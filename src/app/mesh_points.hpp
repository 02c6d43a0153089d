/// Fields on the solver's own points: element after element of this rank, each in the order of `Mesh::points`.
#pragma once

#include <span>
#include <vector>

#include "fields/smoothing.hpp"
#include "formats/event.hpp"
#include "formats/slices.hpp"
#include "wave/element_sets.hpp"

namespace lehmann {

/// Where the points lie in the undeformed sphere, in which models are defined.
struct PointPlaces {
  FieldValues latitude, longitude;   ///< [degrees], as in the input files.
  FieldValues depth;                 ///< [km]. A point on an interface lies a metre inside its own element.
  FieldValues volume;                ///< [km³] in the deformed planet: the quadrature's weight times the Jacobian.
  std::vector<std::uint8_t> region;  ///< As SliceRegion counts.
};

/// What `problem` refers to has to outlive it.
class MeshPoints {
 public:
  MeshPoints(const Discretization& problem, const Communicator& ranks);

  [[nodiscard]] std::size_t size() const { return starts_.back(); }
  [[nodiscard]] std::size_t start(std::size_t element) const { return starts_[element]; }
  /// Of a point, by its index within its element.
  [[nodiscard]] Focus place(std::size_t element, int point) const;
  [[nodiscard]] PointPlaces places() const;

  // All ranks take part in these. They throw InputError unless `values` has a finite number for each point.
  /// Each region is smoothed by itself.
  [[nodiscard]] FieldValues smoothed(std::span<const float> values, const Smoothing& smoothing, Device& device) const;
  /// The values at any places, which are the same on all ranks; NaN outside the mesh.
  [[nodiscard]] std::vector<double> sampled(std::span<const float> values, std::span<const Focus> places) const;
  void check(std::string_view name, std::span<const float> values) const;

 private:
  /// Some elements in the undeformed sphere, with 5 x 5 x 5 points whatever their radial degree.
  struct Part {
    std::vector<int> elements;
    FieldMesh mesh;
    FieldValues values;
  };
  [[nodiscard]] Part part_of(std::vector<int> elements, std::span<const float> values) const;
  [[nodiscard]] Focus place(const Layer& layer, const Shape& sphere, int point) const;

  Discretization problem_;
  Communicator ranks_;
  std::vector<std::size_t> starts_{0};
};

}  // namespace lehmann
