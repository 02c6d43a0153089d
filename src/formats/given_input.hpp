/// Input that a caller already has, in place of a run directory's own files.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace lehmann {

struct NamedModel;

/// The contents of a file, and what messages call it.
struct InputText {
  std::string name, text;
};

struct GivenInput {
  std::optional<InputText> sources, stations;
  /// What an earlier reading made of the same keys.
  const NamedModel* model = nullptr;
  /// Without one, the overrides and the defaults are all the settings.
  bool has_par_file = true;
  /// Without one, only the model, the mesh and the physics are read.
  bool has_event = true;
  /// If the run directory is one of several events', the directory that has their Par_file and model.
  std::optional<std::filesystem::path> shared_directory;
};

}  // namespace lehmann
