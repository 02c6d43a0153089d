/// The commands of `lehmann field`, and SPECFEM3D_GLOBE's programs for the same jobs.
#pragma once

#include <string>
#include <vector>

#include "app/field_request.hpp"

namespace lehmann {

struct FieldCommand {
  std::string name, help;
  std::vector<FieldParameter> parameters;
  /// All ranks take part.
  std::function<void(const FieldRequest&)> run;

  /// A parameter that is not given takes its default.
  void run_with_defaults(FieldRequest request) const;
};

const std::vector<FieldCommand>& field_commands();
const std::vector<FieldCommand>& peer_field_programs();

/// Null if there is none of this name.
const FieldCommand* find_command(const std::vector<FieldCommand>& commands, std::string_view name);

}  // namespace lehmann
