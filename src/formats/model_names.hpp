/// From the Par_file's MODEL, in SPECFEM3D_GLOBE's grammar of names, to a planet.
#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "earth/earth_model.hpp"

namespace lehmann {

class GllModel;

/// What a Par_file says of the planet. Relative paths count from `run_directory`.
struct ModelRequest {
  std::string name;  ///< MODEL
  Place place;
  std::filesystem::path run_directory;
  std::string model_file;  ///< MODEL_FILE; may be empty.
  Place model_file_place;
  std::string topography_file;  ///< TOPOGRAPHY_FILE; may be empty.
  Place topography_file_place;
  bool topography = false, ellipticity = false, oceans = false, gravity = false, full_tiso_mantle = false;
  double rotation_rate = 0;          ///< [rad/s]; it sets the ellipticity, whether or not the run has Coriolis forces.
  std::string gll_base = "s362ani";  ///< MODEL_UNDER_GLL
  Place gll_base_place;
};

/// The rows of SPECFEM3D_GLOBE's table of time steps.
enum class CrustKind { layered, one_layer, three_dimensional };

/// The depths [km] by which a Par_file names the interfaces that can end a regional mesh.
inline constexpr std::array<double, 7> nominal_cutoff_depths{24.4, 80, 220, 400, 600, 670, 771};

struct NamedModel {
  EarthModel earth;
  std::vector<std::string> notes;            ///< For the log: what was read, which topography, gaps filled.
  std::vector<std::filesystem::path> files;  ///< Every file read, so that a stale mesh can be told.

  // What SPECFEM3D_GLOBE's time step, and so the output grid, depends on.
  CrustKind crust_kind = CrustKind::layered;
  double inner_core_speed = 11.02827;  ///< Of P waves [km/s].
  double icb_radius = 1221.5;          ///< [km]
  double step_factor = 1;              ///< For any number of chunks, on top of the 0.95 that all models take.
  double six_chunk_step_factor = 1;    ///< On top of that, for the globe.

  /// Where this model has each of the `nominal_cutoff_depths` [km].
  std::vector<double> cutoff_depths;
  bool radially_anisotropic = false;
  bool is_earth = true;
  std::shared_ptr<GllModel> gll;  ///< Null unless MODEL is one of the gll names.
};

/// Reads the files that the request names. On bad input it adds errors to `diagnostics` and returns nothing.
std::optional<NamedModel> load_model(const ModelRequest& request, Diagnostics& diagnostics);

}  // namespace lehmann
