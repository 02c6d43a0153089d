/// A CitcomS input file as a problem of mantle flow; docs/flow.md lists its keys. As in CitcomS, the paths in it count
/// from the current directory.
#pragma once

#include <filesystem>
#include <optional>

#include "flow/problem.hpp"
#include "formats/citcoms_keys.hpp"

namespace lehmann {

struct FlowInput {
  flow::Problem problem;
  flow::Scales scales;

  int last_step = 0;
  double wall_limit = flow::unlimited;           ///< [s]
  std::optional<std::filesystem::path> restart;  ///< A checkpoint.

  std::filesystem::path folder;
  std::string name;  ///< What the files' names start with.
  int output_spacing = 10, checkpoint_spacing = 100;
  bool writes_fields = true, writes_earth_model = false;
  int geoid_degree = 0;
  bool self_gravitates = false;
  double density_per_speed = 0.25;  ///< d ln(density) / d ln(vs)

  [[nodiscard]] std::filesystem::path checkpoint(int step) const;
};

/// Messages call the text `file`. What it returns is of no use if it has added errors to the diagnostics.
FlowInput read_citcoms_input(std::string_view text, const std::string& file, const std::vector<std::string>& overrides,
                             Diagnostics& diagnostics);

// Its parts.
flow::Domain read_citcoms_domain(const CitcomsKeys& keys);
flow::Rheology read_citcoms_rheology(const CitcomsKeys& keys, const flow::Domain& domain);
/// Sets the boundaries of a problem that has its domain.
void read_citcoms_boundaries(const CitcomsKeys& keys, const flow::Scales& scales, flow::Problem& problem);
/// Sets the temperature at the start of a problem that has its boundaries.
void read_citcoms_temperature(const CitcomsKeys& keys, const flow::Scales& scales, flow::Problem& problem);

/// The unit of time, in millions of years.
double unit_of_time(const flow::Scales& scales);

}  // namespace lehmann
