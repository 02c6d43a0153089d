/// Turns the motion of the mesh's points into what a movie's frame shows.
#pragma once

#include <span>
#include <vector>

#include "formats/movie_keys.hpp"
#include "wave/element_sets.hpp"

namespace lehmann {

class MovieValues {
 public:
  /// `picture` has to outlive it.
  MovieValues(MovieField field, const Picture& picture, const Discretization& problem);

  /// The mesh's numbers of the points whose motion it needs.
  [[nodiscard]] const std::vector<int>& needed_points() const { return needed_; }
  [[nodiscard]] bool is_fluid(std::size_t needed) const { return needs_fluid_[needed]; }
  /// `motion` is their displacement [m], its derivative or its time integral, as the field requires. A fluid has its
  /// potential in x, and for the deformation its second derivative in y. The results are in SI units,
  /// on the axes north, east and up (N, E, Z); a vector is also given whole, in the planet's Cartesian frame.
  [[nodiscard]] std::vector<PictureValues> operator()(std::span<const Vec3> motion) const;

 private:
  /// The gradient at a point is the sum of  motion[needed] weight^T  along the three lines through it.
  struct Term {
    int needed;
    std::array<float, 3> weight;
  };

  /// What turns a fluid's potential into its motion at a point.
  struct FluidFactors {
    float displacement, pressure, lift;
  };

  [[nodiscard]] bool is_vector() const { return field_ == MovieField::displacement || field_ == MovieField::velocity; }
  /// Row i is the derivative of the motion along axis i, per metre.
  [[nodiscard]] Mat3 gradient(std::size_t point, std::span<const Vec3> motion) const;
  [[nodiscard]] std::vector<PictureValues> sizes(std::span<const Vec3> motion) const;
  [[nodiscard]] Mat3 north_east_up(std::size_t point) const;
  [[nodiscard]] std::vector<PictureValues> vectors(std::span<const Vec3> motion) const;
  [[nodiscard]] std::vector<PictureValues> tensors(std::span<const Vec3> motion) const;

  MovieField field_;
  const Picture& picture_;
  std::vector<int> needed_;
  std::vector<bool> needs_fluid_;
  std::vector<int> own_;  ///< Each of the picture's points among the needed ones.
  std::vector<FluidFactors> fluid_factors_;
  std::vector<Term> terms_;
  std::vector<std::size_t> term_starts_{0};
};

}  // namespace lehmann
