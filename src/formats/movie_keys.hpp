/// What the Par_file asks of its movies.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "formats/picture.hpp"
#include "formats/run_directory.hpp"

namespace lehmann {

/// The numbers are those of MOVIE_VOLUME_TYPE. Potency is the shear modulus times the time integral of strain.
enum class MovieField {
  strain = 1,
  strain_integral,
  potency,
  deformation,  ///< The divergence, and the size of the strain's deviator.
  displacement,
  velocity,
  displacement_norm,
  velocity_norm,
  acceleration_norm,
};

/// These show every element, fluid ones too, whatever the box.
inline bool shows_whole_mesh(MovieField field) {
  return field == MovieField::deformation || field > MovieField::velocity;
}

struct MovieScript {
  std::filesystem::path folder;
  std::string name;  ///< Of the .pvd file in `folder`, and of the folder of frames beside it.
  MovieField field;
  PictureStyle style;
  std::vector<int> elements;  ///< This rank's.
  std::vector<int> steps;     ///< Of `RunDirectory::peer_grid`, counted from 1.
};

void check_movie_keys(const Parameters& parameters, Diagnostics& diagnostics);

/// None, one or two.
std::vector<MovieScript> movie_scripts(const RunDirectory& run, const Mesh& mesh, const MeshModel& model);

}  // namespace lehmann
