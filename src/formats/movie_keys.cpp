#include "formats/movie_keys.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lehmann {
namespace {

std::vector<int> frame_steps(const RunDirectory& run) {
  const std::int64_t interval = run.parameters.integer("NTSTEP_BETWEEN_FRAMES");
  const int first = run.parameters.integer("MOVIE_START");
  const int last = std::min(run.parameters.integer("MOVIE_STOP"), run.peer_grid.samples);
  std::vector<int> steps;
  for (std::int64_t step = interval; step <= last; step += interval) {
    if (step >= first) steps.push_back(static_cast<int>(step));
  }
  return steps;
}

/// The solid elements whose layer reaches into the box, and whose centre is within its sides.
std::vector<int> elements_in_box(const RunDirectory& run, const Mesh& mesh, const MeshModel& model) {
  const auto key = [&](std::string_view name) { return run.parameters.number(name); };
  const double radius = run.model.earth.reference().radius();
  const double top = radius - key("MOVIE_TOP_KM"), bottom = radius - key("MOVIE_BOTTOM_KM");
  const double south = key("MOVIE_SOUTH_DEG"), north = key("MOVIE_NORTH_DEG");
  const double west = key("MOVIE_WEST_DEG"), east = key("MOVIE_EAST_DEG");
  const auto east_of_west = [&](double longitude) { return std::fmod(longitude - west + 720, 360); };
  const double width = east > west ? east - west : east_of_west(east);

  std::vector<int> elements;
  for (int e = 0; e < static_cast<int>(mesh.size()); ++e) {
    const Layer& layer = mesh.layer_of(e);
    if (layer.fluid || layer.top <= bottom || layer.bottom >= top) continue;
    const Vec3 centre = model.shapes[e].at({}).position;
    const double latitude = run.model.earth.geographic_latitude(latitude_of(centre)) / degree;
    if (south <= latitude && latitude <= north && east_of_west(longitude_of(centre) / degree) <= width) {
      elements.push_back(e);
    }
  }
  return elements;
}

}  // namespace

void check_movie_keys(const Parameters& parameters, Diagnostics& diagnostics) {
  const bool has_volume = parameters.flag("MOVIE_VOLUME");
  const auto require_order = [&](std::string_view low, std::string_view high, bool holds) {
    if (holds) return;
    diagnostics.error(
        parameters.place(low),
        fmt::format("{} and {} leave nothing for the movie", parameters.statement(low), parameters.statement(high)),
        fmt::format("{} below {}", low, high));
  };
  if (has_volume || parameters.flag("MOVIE_SURFACE")) {
    require_order("MOVIE_START", "MOVIE_STOP", parameters.integer("MOVIE_START") <= parameters.integer("MOVIE_STOP"));
  }
  if (!has_volume || shows_whole_mesh(static_cast<MovieField>(parameters.integer("MOVIE_VOLUME_TYPE")))) return;
  for (const auto& [low, high] :
       {std::pair("MOVIE_TOP_KM", "MOVIE_BOTTOM_KM"), {"MOVIE_SOUTH_DEG", "MOVIE_NORTH_DEG"}}) {
    require_order(low, high, parameters.number(low) < parameters.number(high));
  }
}

std::vector<MovieScript> movie_scripts(const RunDirectory& run, const Mesh& mesh, const MeshModel& model) {
  const Parameters& parameters = run.parameters;
  const auto field = static_cast<MovieField>(parameters.integer("MOVIE_VOLUME_TYPE"));
  const bool coarse = parameters.flag("MOVIE_COARSE");
  std::vector<MovieScript> scripts;
  if (parameters.flag("MOVIE_SURFACE")) {
    std::vector<int> elements;
    elements.reserve(mesh.surface.size());
    for (const Face face : mesh.surface) elements.push_back(face.element);
    scripts.push_back({run.output_folder(),
                       "movie_surface",
                       field == MovieField::displacement ? field : MovieField::velocity,
                       {vtk::CellKind::quadrilateral, coarse},
                       std::move(elements),
                       frame_steps(run)});
  }
  if (parameters.flag("MOVIE_VOLUME")) {
    std::vector<int> all(mesh.size());
    std::ranges::iota(all, 0);
    scripts.push_back({run.path / parameters.text("LOCAL_TMP_PATH"),
                       "movie_volume",
                       field,
                       {vtk::CellKind::hexahedron, coarse},
                       shows_whole_mesh(field) ? std::move(all) : elements_in_box(run, mesh, model),
                       frame_steps(run)});
  }
  return scripts;
}

}  // namespace lehmann
