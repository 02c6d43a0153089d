/// Turns the motion of the mesh's points into what a movie's frame shows.
#pragma once

#include <span>
#include <vector>

#include "formats/movie_keys.hpp"

namespace lehmann {

class MovieValues {
 public:
  /// `picture` has to outlive it.
  MovieValues(MovieField field, const Picture& picture, const Mesh& mesh, const MeshModel& model);

  /// The mesh's numbers of the points whose motion it needs.
  [[nodiscard]] const std::vector<int>& needed_points() const { return needed_; }
  /// `motion` is their displacement [m], its rate or its time integral, as the field requires. The results are in SI
  /// units, on the axes north, east and up (N, E, Z); a vector is also given whole, in the planet's Cartesian frame.
  [[nodiscard]] std::vector<PictureValues> operator()(std::span<const Vec3> motion) const;

 private:
  /// The gradient at a point is the sum of  motion[needed] weight^T  along the three lines through it.
  struct Term {
    int needed;
    std::array<float, 3> weight;
  };

  [[nodiscard]] bool is_tensor() const { return field_ < MovieField::displacement; }
  [[nodiscard]] Mat3 north_east_up(std::size_t point) const;
  [[nodiscard]] std::vector<PictureValues> vectors(std::span<const Vec3> motion) const;
  [[nodiscard]] std::vector<PictureValues> tensors(std::span<const Vec3> motion) const;

  MovieField field_;
  const Picture& picture_;
  std::vector<int> needed_;
  std::vector<Term> terms_;
  std::vector<std::size_t> term_starts_{0};
};

}  // namespace lehmann
