/// A SPECFEM3D_GLOBE run directory, read, checked and put into the solver's terms.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "formats/event.hpp"
#include "formats/given_input.hpp"
#include "formats/model_names.hpp"
#include "formats/noise_input.hpp"
#include "formats/parameters.hpp"
#include "formats/stations.hpp"
#include "mesher/mesh_spec.hpp"
#include "wave/problem.hpp"

namespace lehmann {

struct RunDirectory {
  // As in the files.
  std::filesystem::path path;
  Parameters parameters;
  Event event;
  std::vector<Station> stations;

  // What to simulate.
  NamedModel model;
  MeshSpec mesh;
  Physics physics;
  std::vector<Source> sources;      ///< One for each of the event's.
  std::vector<Receiver> receivers;  ///< One for each station. The axes are north, east and up: the writer rotates.
  /// In a noise simulation, whose event and source are the force at the main station.
  std::optional<NoiseInput> noise;

  TimeGrid peer_grid;    ///< SPECFEM3D_GLOBE's steps, in which the Par_file counts frames and reports.
  TimeGrid output_grid;  ///< The seismograms' samples: every NTSTEP_BETWEEN_OUTPUT_SAMPLE-th of those.

  std::string sources_name, stations_name;  ///< What messages call their files.
  /// Where the Par_file's names of models and time functions count from: `path`, unless several events share them.
  std::filesystem::path shared_path;

  // For the log. The notes include the model's.
  std::vector<std::string> warnings, notes;

  [[nodiscard]] std::filesystem::path output_folder() const { return path / "OUTPUT_FILES"; }
};

/// The files as messages name them.
std::string par_file(const std::filesystem::path& directory);
std::string source_file(const std::filesystem::path& directory, const Parameters& parameters);
std::string station_file(const std::filesystem::path& directory, const Parameters& parameters);

/// Only the Par_file, for what has to start before the model is read.
Parameters read_parameters(const std::filesystem::path& path, const std::vector<std::string>& overrides,
                           Diagnostics& diagnostics, const GivenInput& given = {});

/// Writes nothing. `overrides` have the form KEY=VALUE. Throws one InputError with every error of every file.
RunDirectory read_run_directory(const std::filesystem::path& path, const std::vector<std::string>& overrides = {},
                                const GivenInput& given = {});

}  // namespace lehmann
